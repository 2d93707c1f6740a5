package dev.thaw.spark;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Runs in Spark's JVM. Answers each statement on standard input with its rows or a stack trace, and
 * exits when the input ends, so it never outlives the tests.
 */
public final class SparkMain {
  private SparkMain() {}

  public static void main(String[] args) throws IOException {
    System.setOut(System.err);
    DataInputStream statements = new DataInputStream(System.in);
    try (ObjectOutputStream answers =
            new ObjectOutputStream(new FileOutputStream(FileDescriptor.out));
        SparkSession spark = SparkSession.builder().getOrCreate()) {
      while (true) {
        answers.writeObject(answer(spark, statements.readUTF()));
        answers.reset();
        answers.flush();
      }
    } catch (EOFException end) {
      System.exit(0);
    }
  }

  private static Object answer(SparkSession spark, String statement) {
    try {
      return spark.sql(statement).collectAsList().stream()
          .map(SparkMain::values)
          .toArray(Object[][]::new);
    } catch (Exception e) {
      java.io.StringWriter trace = new java.io.StringWriter();
      e.printStackTrace(new java.io.PrintWriter(trace));
      return trace.toString();
    }
  }

  private static Object[] values(Row row) {
    return IntStream.range(0, row.size()).mapToObj(row::get).toArray();
  }
}
