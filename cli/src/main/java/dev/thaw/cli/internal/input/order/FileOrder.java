package dev.thaw.cli.internal.input.order;

import static java.util.Objects.requireNonNullElse;

import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.cli.internal.input.format.InputFormat;
import dev.thaw.cli.internal.input.format.OldRowCheck;
import dev.thaw.cli.internal.input.format.ReadRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Checks a table's files and orders them for reading: by their events' times if those do not
 * overlap, and otherwise by name. It refuses an uncertain order that decides which row of a key
 * wins.
 */
public final class FileOrder {
  private static final Comparator<FileSpan> BY_NAME = Comparator.comparing(FileSpan::name);

  private final InputFormat format;
  private final ReadRequest request;
  private final ReadRules rules;
  private final OldRowCheck oldRows;

  /** Holds the keys of all files, if no key may be in two of them. */
  private final @Nullable KeyOrderCheck uniqueKeys;

  /** The files of earlier calls, in the order in which they were returned. */
  private final List<FileSpan> assigned = new ArrayList<>();

  public FileOrder(InputFormat format, ReadRequest request, ReadRules rules) {
    this.format = format;
    this.request = request;
    this.rules = rules;
    this.oldRows =
        new OldRowCheck(format, requireNonNullElse(rules.key(), List.of()), rules.oldValues());
    this.uniqueKeys = rules.losesOrder() ? new KeyOrderCheck(format, rules) : null;
  }

  /** Records the files that were assigned before the job was restored. */
  public void restore(List<ListedFile> files) throws IOException {
    for (ListedFile file : files) {
      oldRows.restore(file);
      if (isInferred()) {
        assigned.add(withTimes(FileSpan.unread(file)));
      }
    }
    assigned.sort(BY_NAME);
    if (uniqueKeys != null) {
      uniqueKeys.run(List.of(), files.stream().map(FileSpan::unread).toList());
    }
  }

  /** Orders files that are to be read after those of earlier calls. */
  public List<ListedFile> next(List<ListedFile> files) throws IOException {
    return next(files, false);
  }

  /** Orders the complete list of a bounded table's files. */
  public List<ListedFile> all(List<ListedFile> files) throws IOException {
    return next(files, files.size() == 1);
  }

  private List<ListedFile> next(List<ListedFile> files, boolean isOnlyFile) throws IOException {
    List<FileSpan> spans = new ArrayList<>();
    for (FileSpan unread : files.stream().map(FileSpan::unread).sorted(BY_NAME).toList()) {
      if (rules.checksRows()) {
        spans.add(unread.read(format, request));
      } else {
        spans.add(isInferred() && !isOnlyFile ? withTimes(unread) : unread);
      }
    }
    if (uniqueKeys != null && !isOnlyFile) {
      uniqueKeys.run(List.of(), spans);
    } else if (rules.declaredOrder() == ReadRules.DeclaredOrder.MODIFICATION_TIME) {
      spans.sort(Comparator.comparingLong(span -> span.file().modified()));
    } else if (isInferred() && !spans.isEmpty()) {
      spans = byTimeIfDisjoint(spans);
      checkKeys(spans);
      assigned.addAll(spans);
    }
    for (FileSpan span : spans) {
      oldRows.check(span.file());
    }
    return spans.stream().map(FileSpan::file).toList();
  }

  private boolean isInferred() {
    return rules.key() != null && rules.declaredOrder() == null && !rules.losesOrder();
  }

  private FileSpan withTimes(FileSpan unread) throws IOException {
    ReadRequest noColumns = new ReadRequest(format.select(List.of()), false);
    return format.hasChanges() ? unread.read(format, noColumns) : unread;
  }

  private static List<FileSpan> byTimeIfDisjoint(List<FileSpan> byName) {
    List<FileSpan> byTime = new ArrayList<>(byName);
    byTime.sort(Comparator.comparingLong(FileSpan::earliest).thenComparingLong(FileSpan::latest));
    for (int i = 0; i < byTime.size(); i++) {
      if (!byTime.get(i).hasTimes()
          || (i > 0 && byTime.get(i - 1).latest() > byTime.get(i).earliest())) {
        return byName;
      }
    }
    return byTime;
  }

  /** Reads the keys only if the files' names and time ranges leave the order uncertain. */
  private void checkKeys(List<FileSpan> spans) throws IOException {
    List<FileSpan> doubtful =
        assigned.stream()
            .filter(old -> spans.stream().anyMatch(span -> mayBeNewer(old, span)))
            .toList();
    if (!doubtful.isEmpty() || !isInSequence(spans)) {
      new KeyOrderCheck(format, rules).run(doubtful, spans);
    }
  }

  /** A file that arrived earlier counts as older unless its times or its name say otherwise. */
  private static boolean mayBeNewer(FileSpan old, FileSpan next) {
    if (old.hasTimes() && next.hasTimes() && old.latest() != next.earliest()) {
      return old.latest() > next.earliest();
    }
    return next.name().isClearlyBefore(old.name());
  }

  private static boolean isInSequence(List<FileSpan> spans) {
    long latest = spans.get(0).latest();
    for (int i = 1; i < spans.size(); i++) {
      FileSpan previous = spans.get(i - 1);
      FileSpan span = spans.get(i);
      boolean isLater = previous.hasTimes() && span.hasTimes() && span.earliest() > latest;
      boolean overlaps = span.hasTimes() && span.earliest() < latest;
      if (overlaps || !(isLater || previous.name().isClearlyBefore(span.name()))) {
        return false;
      }
      latest = Math.max(latest, span.latest());
    }
    return true;
  }
}
