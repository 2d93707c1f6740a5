package dev.thaw.benchmarks.peers;

import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.thaw.row.ChangeKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableResult;
import org.jspecify.annotations.Nullable;

/**
 * Runs one step. The arguments are the step as JSON, its warehouse, the checksum that a read must
 * reach, and the file for its figures.
 */
public final class StepMain {
  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(2);
  private static final int LEAST_GAP_MILLIS = 20;
  private static final int MOST_GAP_MILLIS = 100;

  private static volatile @Nullable Step running;

  private StepMain() {}

  /** For the connectors, whose tasks run in this JVM. */
  static Step step() {
    return requireNonNull(running);
  }

  // Flink's threads would keep the JVM alive, after a failure too.
  @SuppressWarnings("CatchAndPrintStackTrace")
  public static void main(String[] arguments) {
    try {
      ObjectMapper json = new ObjectMapper();
      Step step = json.readValue(arguments[0], Step.class);
      running = step;
      json.writeValue(
          Path.of(arguments[3]).toFile(),
          run(step, Path.of(arguments[1]), Long.parseLong(arguments[2])));
      Runtime.getRuntime().exit(0);
    } catch (Throwable e) {
      e.printStackTrace();
      Runtime.getRuntime().exit(1);
    }
  }

  private static Map<Figure, Double> run(Step step, Path warehouse, long checksum)
      throws Exception {
    return switch (step.task()) {
      case GENERATE -> await(new Session(step, warehouse).generate());
      case COMPACT -> await(new Session(step, warehouse).compact());
      case WRITE, COMMIT -> write(step, warehouse);
      case SCAN, READ_UPSERTS, READ_BEFORE_IMAGES ->
          read(step, new Session(step, warehouse).read(), checksum);
      case LOOKUP -> read(step, new Session(step, warehouse).lookUp(), checksum);
      case FOLLOW_UPSERTS, FOLLOW_BEFORE_IMAGES -> new Follow(step, warehouse).run();
      case LATENCY -> latency(step, warehouse);
    };
  }

  private static Map<Figure, Double> await(TableResult job) throws Exception {
    Meter meter = new Meter();
    job.await();
    return meter.read();
  }

  private static Map<Figure, Double> write(Step step, Path warehouse) throws Exception {
    Map<Figure, Double> figures = await(new Session(step, warehouse).write());
    if (ObjectStore.Access.ofThisStep() == null) {
      figures.put(Figure.DISK_MEGABYTES, megabytes(warehouse, name -> true));
      figures.put(
          Figure.METADATA_MEGABYTES, megabytes(warehouse, name -> !name.contains(".parquet")));
    }
    if (step.task() == Step.Task.COMMIT) {
      figures.put(Figure.MILLIS, CommitTimes.latestMillis());
    }
    return figures;
  }

  /** A changelog has no end, so it is read until its replay has the rows that it must end with. */
  private static Map<Figure, Double> read(Step step, TableResult job, long checksum)
      throws Exception {
    Meter meter = new Meter();
    if (step.task() == Step.Task.SCAN || step.task() == Step.Task.LOOKUP) {
      job.await();
    } else {
      awaitChecksum(job, checksum);
    }
    Map<Figure, Double> figures = meter.read();
    if (Received.checksum() != checksum) {
      throw new IllegalStateException(
          "The " + Received.rows() + " rows that were read differ from the generator's");
    }
    figures.put(Figure.ROWS_READ, (double) Received.rows());
    return figures;
  }

  /**
   * The time from a commit's return until a streaming query hands its row to a sink. Each of the
   * step's rows is one commit, and the first third of them warm the job up.
   */
  private static Map<Figure, Double> latency(Step step, Path warehouse) throws Exception {
    Orders orders = step.orders();
    Session session = new Session(step, warehouse);
    session.createTable("");
    TableResult job = session.read();
    long[] committed = new long[orders.changes()];
    Random random = new Random(1);
    try (DirectWriter writer = new DirectWriter(warehouse)) {
      for (int key = 0; key < committed.length; key++) {
        Thread.sleep(random.nextInt(LEAST_GAP_MILLIS, MOST_GAP_MILLIS));
        writer.write(ChangeKind.INSERT, orders.change(key));
        writer.commit();
        committed[key] = System.nanoTime();
      }
    }
    awaitChecksum(job, orders.checksum());
    double[] millis =
        IntStream.range(committed.length / 3, committed.length)
            .mapToDouble(key -> (Received.arrivalOf(key) - committed[key]) / 1e6)
            .sorted()
            .toArray();
    return Map.of(
        Figure.MILLIS,
        millis[millis.length / 2],
        Figure.P99_MILLIS,
        millis[millis.length * 99 / 100]);
  }

  private static void awaitChecksum(TableResult job, long checksum) throws Exception {
    Future<?> end = job.getJobClient().orElseThrow().getJobExecutionResult();
    long rows = 0;
    long lastRowNanos = System.nanoTime();
    while (Received.checksum() != checksum) {
      if (end.isDone()) {
        throw new IllegalStateException("The job ended before the generator's rows: " + end.get());
      }
      if (Received.rows() > rows) {
        rows = Received.rows();
        lastRowNanos = System.nanoTime();
      } else if (System.nanoTime() - lastRowNanos > LONGEST_SILENCE.toNanos()) {
        throw new IllegalStateException(
            "The changelog stops after " + rows + " rows, which do not add up to the generator's");
      }
      Thread.sleep(20);
    }
  }

  private static double megabytes(Path folder, Predicate<String> names) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files
              .filter(
                  file -> Files.isRegularFile(file) && names.test(file.getFileName().toString()))
              .mapToLong(file -> file.toFile().length())
              .sum()
          / 1e6;
    }
  }
}
