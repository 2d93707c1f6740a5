package dev.thaw.benchmarks.peers;

import dev.thaw.row.ChangeKind;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.table.api.TableResult;

/** The time from a commit's return until a streaming query hands its row to a sink. */
final class Latency {
  private static final int LEAST_GAP_MILLIS = 20;
  private static final int MOST_GAP_MILLIS = 100;

  private Latency() {}

  /** Each of the step's rows is one commit. The first third of them warm the job up. */
  static Map<Figure, Double> run(Step step, Path warehouse) throws Exception {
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
    StepMain.awaitChecksum(job, orders.checksum());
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
}
