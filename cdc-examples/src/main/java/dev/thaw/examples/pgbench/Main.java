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
    Progress progress = new Progress(System.out::println);
    try (Resources resources = new Resources()) {
      Path folder = resources.open(() -> TemporaryFolder.create("thaw-pgbench-")).path();
      progress.say(indexes ? "Starting PostgreSQL and Elasticsearch" : "Starting PostgreSQL");
      Postgres postgres = resources.open(Postgres::start);
      Elasticsearch elasticsearch =
          indexes ? resources.open(() -> Elasticsearch.start(checkout.root())) : null;
      ExampleCatalog lake = ExampleCatalog.inFolder(folder.resolve("warehouse"));
      PgbenchExample pgbench =
          new PgbenchExample(checkout, folder, postgres, lake, resources, progress);
      Comparison comparison =
          elasticsearch == null
              ? pgbench.run()
              : new ElasticsearchExample(checkout, pgbench, elasticsearch, progress).run();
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
