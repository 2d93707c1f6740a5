package dev.thaw.benchmarks.planning;

import static java.util.Objects.requireNonNull;

import dev.thaw.catalog.TableLoader;
import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;

/**
 * Given only a folder, writes the table there. Given also a query and an engine, plans that query
 * several times, each with the table loaded anew, and prints a row of figures.
 */
public final class Main {
  private static final int WARM_ROUNDS = 5;

  /** The rows whose column lies between two values, inclusive. */
  private enum Query {
    /** The manifest list rules out nearly all manifests. */
    ONE_DAY("day", 200, 200),
    /** Every manifest must be read. */
    ONE_ORDER("number", LargeTable.ROWS_PER_FILE + 7, LargeTable.ROWS_PER_FILE + 7),
    ONE_PERCENT("number", 0, LargeTable.FILES / 100 * LargeTable.ROWS_PER_FILE - 1);

    final String column;
    final long first;
    final long last;

    Query(String column, long first, long last) {
      this.column = column;
      this.first = first;
      this.last = last;
    }

    long files() {
      return this == ONE_DAY
          ? LongStream.range(0, LargeTable.FILES).filter(i -> LargeTable.dayOf(i) == first).count()
          : last / LargeTable.ROWS_PER_FILE - first / LargeTable.ROWS_PER_FILE + 1;
    }
  }

  private Main() {}

  public static void main(String[] arguments) {
    Path folder = Path.of(arguments[0]).resolve("t");
    if (arguments.length == 1) {
      LargeTable.write(folder);
      System.out.println("| Query | Files | Engine | First, ms | CPU ms | Warm, ms | CPU ms |");
      System.out.println("|---|--:|---|--:|--:|--:|--:|");
      return;
    }
    Query query = Query.valueOf(arguments[1]);
    LongSupplier plan =
        arguments[2].equals("Thaw") ? () -> byThaw(folder, query) : () -> byIceberg(folder, query);
    long files = query.files();
    long[] wall = new long[1 + WARM_ROUNDS];
    long[] cpu = new long[wall.length];
    for (int round = 0; round < wall.length; round++) {
      long cpuBefore = cpuNanos();
      long start = System.nanoTime();
      long planned = plan.getAsLong();
      wall[round] = (System.nanoTime() - start) / 1_000_000;
      cpu[round] = (cpuNanos() - cpuBefore) / 1_000_000;
      if (planned != files) {
        throw new IllegalStateException("Planned " + planned + " files instead of " + files);
      }
    }
    System.out.printf(
        Locale.ROOT,
        "| %s | %,d | %s | %,d | %,d | %,d | %,d |%n",
        query,
        files,
        arguments[2],
        wall[0],
        cpu[0],
        warmMedian(wall),
        warmMedian(cpu));
  }

  private static long warmMedian(long[] rounds) {
    return Arrays.stream(rounds).skip(1).sorted().toArray()[WARM_ROUNDS / 2];
  }

  /** Of all Java threads, so Iceberg's workers count, and the compiler and collector do not. */
  private static long cpuNanos() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    return Arrays.stream(threads.getAllThreadIds()).map(threads::getThreadCpuTime).sum();
  }

  private static long byThaw(Path folder, Query query) {
    TableHandle table = TableAccess.handle(TableLoader.fromLocation(folder.toString()).load());
    TableMetadata metadata = table.metadata();
    Filter filter =
        Filter.greaterOrEqual(query.column, query.first)
            .and(Filter.lessOrEqual(query.column, query.last));
    return new Differ(table, metadata, Workspace.standard())
        .filesToScan(
            requireNonNull(metadata.history().current()), Condition.bind(filter, metadata.schema()))
        .size();
  }

  private static long byIceberg(Path folder, Query query) {
    List<FileScanTask> planned = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks =
        LargeTable.load(folder)
            .newScan()
            .filter(Expressions.greaterThanOrEqual(query.column, query.first))
            .filter(Expressions.lessThanOrEqual(query.column, query.last))
            .planFiles()) {
      tasks.forEach(planned::add);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return planned.size();
  }
}
