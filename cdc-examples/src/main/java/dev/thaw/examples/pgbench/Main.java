package dev.thaw.examples.pgbench;

import dev.thaw.error.ThawException;
import dev.thaw.servers.Elasticsearch;
import dev.thaw.servers.NotInstalledException;
import dev.thaw.servers.Postgres;
import dev.thaw.servers.TemporaryFolder;
import java.io.IOException;
import java.nio.file.Path;

/**
 * What the {@code run} scripts start, with the checkout's folder and maybe {@code elasticsearch}.
 */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    System.exit(run(new Checkout(Path.of(args[0])), args.length > 1) ? 0 : 1);
  }

  private static boolean run(Checkout checkout, boolean indexes) {
    Watch watch = new Watch(System.out::println);
    try (Cleanup cleanup = new Cleanup()) {
      Path folder = cleanup.open(() -> TemporaryFolder.create("thaw-pgbench-")).path();
      watch.say(indexes ? "Starting PostgreSQL and Elasticsearch" : "Starting PostgreSQL");
      Postgres postgres = cleanup.open(Postgres::start);
      Elasticsearch elasticsearch =
          indexes ? cleanup.open(() -> Elasticsearch.start(checkout.root())) : null;
      PgbenchExample pgbench =
          new PgbenchExample(
              checkout,
              folder,
              postgres,
              Lake.inFolder(folder.resolve("warehouse")),
              cleanup,
              watch);
      Comparison comparison =
          elasticsearch == null
              ? pgbench.run()
              : new ElasticsearchExample(checkout, pgbench, elasticsearch, watch).run();
      System.out.println("\n" + comparison.report());
      return comparison.agrees();
    } catch (ExampleException | ThawException | NotInstalledException e) {
      System.err.println(e.getMessage());
    } catch (IOException e) {
      System.err.println(e);
    }
    return false;
  }
}
