package dev.thaw.examples.pgbench;

import dev.thaw.servers.Loopback;
import dev.thaw.servers.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The built checkout that a run takes its files from. */
record Checkout(Path root) {
  Path file(String name) {
    return root.resolve("cdc-examples").resolve(name);
  }

  /** An SQL file with its {@code ${placeholders}} filled in. */
  String sql(String name, Map<String, String> placeholders) throws IOException {
    String sql = Files.readString(file(name));
    for (Map.Entry<String, String> placeholder : placeholders.entrySet()) {
      sql = sql.replace("${" + placeholder.getKey() + "}", placeholder.getValue());
    }
    return sql;
  }

  String sql(String name, Postgres postgres) throws IOException {
    String port = Integer.toString(postgres.port());
    return sql(name, Map.of("host", Loopback.HOST, "port", port, "password", postgres.password()));
  }
}
