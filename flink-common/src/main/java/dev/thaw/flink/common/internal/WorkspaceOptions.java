package dev.thaw.flink.common.internal;

import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.data.spill.Workspace;
import java.nio.file.Path;
import java.util.List;

/** The options that limit the memory of a reader or writer, and say where it spills. */
public final class WorkspaceOptions {
  public static final Option<Long> MEMORY_BUDGET =
      OptionValues.bytes("memory-budget")
          .where(size -> size > 0, "a size above zero, such as '64 mb'")
          .describedAs(
              "Heap for each buffer of a subtask. Default: its share of an eighth of the heap, from"
                  + " 8 to 256 MB.");
  public static final Option<String> SPILL_DIRECTORY =
      Option.text("spill-directory")
          .byDefault(null, "`java.io.tmpdir`")
          .describedAs("Where buffers spill, and the key index is kept.");
  public static final Option<Long> KEY_INDEX_SIZE =
      OptionValues.bytes("key-index-size")
          .alsoNamed("row-cache-size")
          .byDefault(Workspace.DEFAULT_INDEX_BYTES, "16 GB")
          .describedAs("Local disk for each [key index](operations.md#the-key-index); 0 for none.");

  // A task cannot tell how many others share its JVM. A TaskManager seldom has more slots than this
  // number or than it has cores.
  private static final int USUAL_SLOTS = 4;

  private WorkspaceOptions() {}

  public static void check(OptionValues options) {
    options.check(List.of(MEMORY_BUDGET, KEY_INDEX_SIZE));
  }

  /** Call it in the task, since the default follows that JVM's heap. */
  public static Workspace workspace(OptionValues options, int parallelism) {
    Long budget = options.find(MEMORY_BUDGET);
    String folder = options.find(SPILL_DIRECTORY);
    int neighbours =
        Math.min(parallelism, Math.max(USUAL_SLOTS, Runtime.getRuntime().availableProcessors()));
    return new Workspace(
        budget == null ? Workspace.defaultMemory(neighbours) : budget,
        folder == null ? Workspace.standard().spillFolder() : Path.of(folder),
        options.get(KEY_INDEX_SIZE));
  }
}
