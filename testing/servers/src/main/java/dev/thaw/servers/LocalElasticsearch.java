package dev.thaw.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** Elasticsearch from the zip that Elastic publishes on Maven Central for tests. */
final class LocalElasticsearch {
  private static final int HASH_ROUNDS = 1000;
  private static final List<String> JVM_OPTIONS =
      List.of(
          "-Xms512m",
          "-Xmx512m",
          "-XX:+UseSerialGC",
          // A run is too short to pay for the optimizing compiler.
          "-XX:TieredStopAtLevel=1",
          // The launcher always attaches the telemetry agent, which would ask for cloud metadata.
          "-Delastic.apm.enabled=false",
          "-Delastic.apm.cloud_provider=NONE",
          "-Djava.io.tmpdir=${ES_TMPDIR}");

  private LocalElasticsearch() {}

  static Server install(Path zip, Map<String, String> settings, String password)
      throws IOException {
    if (!Files.exists(zip)) {
      throw new NotInstalledException(zip + " was not found. 'mvn package' downloads it.");
    }
    return new LocalServer(
        "elasticsearch",
        ProcessBuilder::new,
        folder -> {
          unpack(zip, folder);
          configure(folder.resolve("config"), settings, password);
          ProcessBuilder command = new ProcessBuilder("bash", "bin/elasticsearch");
          command.environment().keySet().removeIf(name -> name.startsWith("ES_"));
          command.environment().put("ES_JAVA_HOME", System.getProperty("java.home"));
          command
              .environment()
              .put("ES_TMPDIR", Files.createDirectory(folder.resolve("tmp")).toString());
          command.environment().put("CLI_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
          return Program.unprivileged(folder, command);
        });
  }

  /** Leaves out the zip's one top folder. */
  private static void unpack(Path zip, Path folder) throws IOException {
    try (ZipFile archive = new ZipFile(zip.toFile())) {
      for (ZipEntry entry : Collections.list(archive.entries())) {
        Path file =
            folder.resolve(entry.getName().substring(entry.getName().indexOf('/') + 1)).normalize();
        if (!file.startsWith(folder)) {
          throw new IOException(zip + " has a file outside its folder: " + entry.getName());
        }
        Files.createDirectories(entry.isDirectory() ? file : file.getParent());
        if (!entry.isDirectory()) {
          Files.copy(archive.getInputStream(entry), file);
        }
      }
    }
  }

  private static void configure(Path config, Map<String, String> settings, String password)
      throws IOException {
    List<String> lines = new ArrayList<>();
    settings.forEach((key, value) -> lines.add(key + ": " + value));
    lines.add("network.host: " + Loopback.HOST);
    lines.add("transport.port: 0");
    // Setting the built-in user's password needs Elasticsearch's slow tools, so use a file instead.
    lines.add("xpack.security.authc.reserved_realm.enabled: false");
    Files.write(config.resolve("elasticsearch.yml"), lines);
    Files.write(config.resolve("users"), List.of(Elasticsearch.USER + ":" + hash(password)));
    Files.write(config.resolve("users_roles"), List.of("superuser:" + Elasticsearch.USER));
    Files.write(config.resolve("jvm.options"), JVM_OPTIONS);
  }

  private static String hash(String password) throws IOException {
    byte[] salt = new byte[32];
    new SecureRandom().nextBytes(salt);
    try {
      byte[] key =
          SecretKeyFactory.getInstance("PBKDF2withHMACSHA512")
              .generateSecret(new PBEKeySpec(password.toCharArray(), salt, HASH_ROUNDS, 256))
              .getEncoded();
      Base64.Encoder base64 = Base64.getEncoder();
      return "{PBKDF2}%s$%s$%s"
          .formatted(HASH_ROUNDS, base64.encodeToString(salt), base64.encodeToString(key));
    } catch (GeneralSecurityException e) {
      throw new IOException("This JDK cannot hash a password for Elasticsearch", e);
    }
  }
}
