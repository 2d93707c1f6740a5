package dev.thaw.cluster;

import dev.thaw.servers.flink.FlinkCluster;
import dev.thaw.servers.flink.FlinkCluster.Node;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What jobs hold in the processes of a cluster, as {@code jcmd} shows it. */
final class Leaks {
  private static final Pattern THREAD = Pattern.compile("\"(.*)\" #\\d+");
  // These grow on demand, up to a limit.
  private static final Pattern FLINKS_POOLS =
      Pattern.compile(
          "(?i)flink.*|(cluster|jobmanager|blocking-shuffle)-(io|future)-.*|.*-main-scheduler-.*"
              + "|RpcService-.*|IOManager .*");

  private final FlinkCluster cluster;
  private final Set<String> firstThreads = new HashSet<>();

  /** Notes the threads of a cluster that has yet to run Thaw. */
  Leaks(FlinkCluster cluster) throws IOException {
    this.cluster = cluster;
    firstThreads.addAll(threads());
  }

  /** The threads that were started since, but for those of Flink's pools. */
  List<String> threads() throws IOException {
    List<String> threads = new ArrayList<>();
    for (Node node : Node.values()) {
      for (String stack : cluster.process(node).diagnose("Thread.print").split("\n\n", 0)) {
        Matcher thread = THREAD.matcher(stack);
        if (thread.lookingAt()
            && stack.contains("\tat ")
            && (stack.contains("dev.thaw.") || !FLINKS_POOLS.matcher(thread.group(1)).matches())) {
          threads.add(node + " " + thread.group());
        }
      }
    }
    threads.removeAll(firstThreads);
    return threads;
  }

  /** The lines for jobs' class loaders in each heap's histogram, after a full collection. */
  List<String> classLoaders() throws IOException {
    List<String> loaders = new ArrayList<>();
    for (Node node : Node.values()) {
      cluster
          .process(node)
          .diagnose("GC.class_histogram")
          .lines()
          .filter(line -> line.endsWith(".ChildFirstClassLoader"))
          .forEach(line -> loaders.add(node + " " + line));
    }
    return loaders;
  }
}
