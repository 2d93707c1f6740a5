package dev.thaw.examples.pgbench;

import dev.thaw.error.ThawException;
import dev.thaw.servers.PostgresPrograms;
import dev.thaw.servers.TemporaryFolder;
import java.io.IOException;
import java.nio.file.Path;

/** What {@code cdc-examples/pgbench/run} starts, with the checkout's folder as its argument. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    System.exit(run(Path.of(args[0])) ? 0 : 1);
  }

  private static boolean run(Path root) {
    try (Cleanup cleanup = new Cleanup()) {
      PostgresPrograms programs =
          PostgresPrograms.find().orElseThrow(() -> new ExampleException(PostgresPrograms.MISSING));
      Path folder = cleanup.open(() -> TemporaryFolder.create("thaw-pgbench-")).path();
      Comparison comparison =
          new PgbenchExample(new SqlJobs(root, folder), cleanup, System.out::println).run(programs);
      System.out.println("\n" + comparison.report());
      return comparison.agrees();
    } catch (ExampleException | ThawException e) {
      System.err.println(e.getMessage());
    } catch (IOException e) {
      System.err.println(e);
    }
    return false;
  }
}
