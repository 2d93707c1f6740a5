package dev.thaw.flink.common.internal;

import dev.thaw.internal.data.spill.Workspace;
import java.nio.file.Path;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.MemorySize;

/** The options that bound a reader's or writer's working data. */
public final class WorkspaceOptions {
  public static final ConfigOption<MemorySize> MEMORY_BUDGET =
      ConfigOptions.key("memory-budget")
          .memoryType()
          .noDefaultValue()
          .withDescription(
              "Heap that each of a subtask's buffers may take before it spills or works in passes."
                  + " Default: an eighth of the heap, shared among the subtasks, from 8 MB to 256"
                  + " MB.");

  public static final ConfigOption<String> SPILL_DIRECTORY =
      ConfigOptions.key("spill-directory")
          .stringType()
          .noDefaultValue()
          .withDescription("Local folder for sorted runs. Default: `java.io.tmpdir`.");

  // A task does not know how many share its JVM, but a TaskManager seldom has more slots than this
  // or its cores.
  private static final int USUAL_SLOTS = 4;

  private WorkspaceOptions() {}

  public static void check(OptionValues options) {
    options.require(MEMORY_BUDGET, size -> size.getBytes() > 0, "above zero");
  }

  /** Call it in the task, since the default follows that JVM's heap. */
  public static Workspace workspace(OptionValues options, int parallelism) {
    MemorySize budget = options.find(MEMORY_BUDGET);
    String folder = options.find(SPILL_DIRECTORY);
    int neighbours =
        Math.min(parallelism, Math.max(USUAL_SLOTS, Runtime.getRuntime().availableProcessors()));
    return new Workspace(
        budget == null ? Workspace.defaultMemory(neighbours) : budget.getBytes(),
        folder == null ? Workspace.standard().spillFolder() : Path.of(folder));
  }
}
