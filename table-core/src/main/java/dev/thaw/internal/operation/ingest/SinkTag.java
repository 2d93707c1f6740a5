package dev.thaw.internal.operation.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.write.files.NewFiles;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.files.WrittenFiles;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.MurmurHash3;
import org.jspecify.annotations.Nullable;

/**
 * The part of a file's name that says which sink of which job made it, so that a later run can tell
 * its own orphans from other writers' files. Writers do not know their run, so their tag names only
 * the job. A commit's or a compaction's also names the run, and may be committed only while the
 * table records that run.
 *
 * @param job a hash of the prefix that the job's run ids share
 * @param run a hash of the run's id; null in a writer's file
 * @param retried whether the writer follows an attempt that failed
 */
public record SinkTag(String job, @Nullable String run, boolean retried) {
  /** A run's id is its job's prefix, and then this many characters. */
  private static final int RUN_SUFFIX = 32;

  private static final String TAG = "([jr])(\\p{XDigit}{12})(\\p{XDigit}{8})?";
  private static final Pattern ALONE = Pattern.compile(TAG);
  private static final Pattern IN_NAME = Pattern.compile("[0-9a-f-]{36}-\\d{5,}-" + TAG + "[-.].*");

  public static SinkTag ofWriter(String runPrefix, boolean retried) {
    return new SinkTag(hash(runPrefix, 12), null, retried);
  }

  public static SinkTag ofRun(String run) {
    String prefix = run.substring(0, Math.max(0, run.length() - RUN_SUFFIX));
    return new SinkTag(hash(prefix, 12), hash(run, 8), false);
  }

  /** Null for a file that no sink has tagged. */
  public static @Nullable SinkTag ofFile(String location) {
    return parse(IN_NAME, Locations.name(location));
  }

  /** The name without a sink's tag. A copy that kept the tag would look like that sink's orphan. */
  public static String removeFrom(String name) {
    Matcher match = IN_NAME.matcher(name);
    return match.matches()
        ? name.substring(0, match.start(1) - 1)
            + name.substring(Math.max(match.end(2), match.end(3)))
        : name;
  }

  /** Whether these files have a tag, and so may be removed as a sink's orphans. */
  public static boolean isOn(WrittenFiles files) {
    return files.allFiles().stream().anyMatch(file -> ofFile(file.location()) != null);
  }

  /** Whether a writer of these files follows one that failed, and may have left orphans. */
  public static boolean showsRetry(WrittenFiles files) {
    return files.allFiles().stream()
        .map(file -> ofFile(file.location()))
        .anyMatch(tag -> tag != null && tag.retried);
  }

  /** A job's overrides of table properties, such that its new files get this tag. */
  public Map<String, String> addTo(Map<String, String> overrides) {
    Map<String, String> all = new HashMap<>(overrides);
    all.put(NewFiles.TAG, (retried ? "r" : "j") + job + Objects.requireNonNullElse(run, ""));
    return all;
  }

  /**
   * The overrides for a compaction that is planned on this metadata: those of its job, with the tag
   * of the job's latest run in the table, or with none.
   */
  public static Map<String, String> forCompaction(
      Map<String, String> overrides, TableMetadata metadata) {
    Map<String, String> untagged = new HashMap<>(overrides);
    SinkTag own = parse(ALONE, untagged.remove(NewFiles.TAG));
    return own == null
        ? untagged
        : recordedIn(metadata).stream()
            .filter(tag -> tag.job.equals(own.job))
            .findFirst()
            .map(tag -> tag.addTo(untagged))
            .orElse(untagged);
  }

  /** Whether files of this plan may have been removed as orphans, and must not be committed. */
  public static boolean isOutdated(WritePlan plan, TableMetadata base) {
    SinkTag tag = parse(ALONE, plan.properties().values().get(NewFiles.TAG));
    return tag != null && tag.run != null && !recordedIn(base).contains(tag);
  }

  /** The tags of the runs that made each sink's last commit, the latest first. */
  public static List<SinkTag> recordedIn(TableMetadata metadata) {
    return ProgressRecords.runsIn(metadata).stream().map(SinkTag::ofRun).toList();
  }

  private static @Nullable SinkTag parse(Pattern pattern, @Nullable String text) {
    Matcher match = pattern.matcher(Objects.requireNonNullElse(text, ""));
    return match.matches()
        ? new SinkTag(match.group(2), match.group(3), match.group(1).equals("r"))
        : null;
  }

  private static String hash(String text, int digits) {
    return HexFormat.of()
        .toHexDigits(MurmurHash3.hash128x64(text.getBytes(UTF_8))[0])
        .substring(0, digits);
  }
}
