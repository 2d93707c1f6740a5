package dev.thaw.spark;

import com.google.errorprone.annotations.FormatMethod;
import dev.thaw.row.Row;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A real Spark in a JVM of its own, started once for all tests. */
final class Spark implements AutoCloseable {
  private static final Path CLASSPATH = Path.of(System.getProperty("spark.classpath.file"));
  private static final List<String> SETTINGS =
      List.of(
          "spark.master=local[2]",
          "spark.driver.host=127.0.0.1",
          "spark.driver.bindAddress=127.0.0.1",
          "spark.ui.enabled=false",
          "spark.log.level=WARN",
          "spark.sql.extensions=org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
          // The tables are tiny, so planning and compiling are most of the work.
          "spark.sql.shuffle.partitions=2",
          "spark.sql.adaptive.enabled=false",
          "spark.sql.codegen.wholeStage=false");

  private static Spark shared;

  private final Path log;
  private final DataOutputStream statements;
  private final ObjectInputStream answers;
  private int catalogs;

  private Spark(String classPath, String logName) {
    log = CLASSPATH.resolveSibling(logName);
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
    // Standard output carries the answers.
    command.addAll(List.of("-Xlog:disable", "-XX:+DisplayVMOutputToStderr"));
    Stream.of(
            "java.lang",
            "java.lang.invoke",
            "java.net",
            "java.nio",
            "java.util",
            "sun.nio.ch",
            "sun.util.calendar")
        .forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
    SETTINGS.forEach(setting -> command.add("-D" + setting));
    command.addAll(List.of("-cp", classPath, "dev.thaw.spark.SparkMain"));
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(log.getParent().toFile()).redirectError(log.toFile());
    builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    try {
      Process process = builder.start();
      statements = new DataOutputStream(process.getOutputStream());
      answers = new ObjectInputStream(process.getInputStream());
    } catch (IOException e) {
      throw new UncheckedIOException("Spark did not start. See " + log, e);
    }
  }

  /** Another Spark, with Iceberg 1.11.0. */
  static Spark withIceberg111() {
    return new Spark(
        Stream.of(classPath().split(File.pathSeparator))
            .map(
                jar ->
                    jar.contains("iceberg-spark-runtime")
                        ? CLASSPATH.resolveSibling("iceberg-1.11.jar").toString()
                        : jar)
            .collect(Collectors.joining(File.pathSeparator)),
        "spark-iceberg-1.11.log");
  }

  private static String classPath() {
    try {
      return Files.readString(CLASSPATH);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Makes a warehouse the current catalog, with {@code db} as the current database. */
  static synchronized Spark on(Path warehouse) {
    if (shared == null) {
      shared = new Spark(classPath(), "spark.log");
    }
    shared.use(warehouse);
    return shared;
  }

  void use(Path warehouse) {
    String name = "lake" + catalogs++;
    sql("SET spark.sql.catalog.%s=org.apache.iceberg.spark.SparkCatalog", name);
    sql("SET spark.sql.catalog.%s.type=hadoop", name);
    sql("SET `spark.sql.catalog.%s.cache-enabled`=false", name);
    sql("SET spark.sql.catalog.%s.warehouse=%s", name, warehouse);
    sql("CREATE DATABASE IF NOT EXISTS %s.db", name);
    sql("USE %s.db", name);
  }

  @FormatMethod
  List<Row> sql(String format, Object... arguments) {
    return sql(format.formatted(arguments));
  }

  synchronized List<Row> sql(String statement) {
    try {
      statements.writeUTF(statement);
      statements.flush();
      Object answer = answers.readObject();
      if (answer instanceof Object[][] rows) {
        return Stream.of(rows).map(Row::of).toList();
      }
      throw new AssertionError("Spark failed on " + statement + "\n" + answer);
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException("Spark did not answer " + statement + ". See " + log, e);
    }
  }

  /** Spark exits when its input ends. */
  @Override
  public void close() throws IOException {
    statements.close();
  }
}
