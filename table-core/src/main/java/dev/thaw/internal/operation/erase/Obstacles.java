package dev.thaw.internal.operation.erase;

import dev.thaw.internal.snapshot.consumer.NamedConsumer;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The history that holds erased rows, or may, and has to go.
 *
 * @param snapshots in commit order
 * @param branches those with a live row that has an erased key and does not match
 * @param archive whether the table has archived history, which is not searched
 */
public record Obstacles(
    List<Long> snapshots,
    List<String> tags,
    List<String> branches,
    List<String> consumers,
    boolean archive) {
  public static final Obstacles NONE =
      new Obstacles(List.of(), List.of(), List.of(), List.of(), false);
  private static final int SHOWN = 10;

  static Obstacles of(History history, Set<Long> affected, List<String> branches, boolean archive) {
    Set<String> tags = new TreeSet<>();
    Set<String> consumers = new TreeSet<>();
    history
        .refs()
        .forEach(
            (name, ref) -> {
              NamedConsumer consumer = NamedConsumer.ofTag(name);
              if (!ref.isBranch() && affected.contains(ref.snapshotId())) {
                (consumer == null ? tags : consumers).add(consumer == null ? name : consumer.id());
              }
            });
    return new Obstacles(
        affected.stream()
            .map(history::snapshot)
            .sorted(StoredSnapshot.COMMIT_ORDER)
            .map(StoredSnapshot::id)
            .toList(),
        List.copyOf(tags),
        branches,
        List.copyOf(consumers),
        archive);
  }

  Obstacles plus(Obstacles more) {
    return new Obstacles(
        union(snapshots, more.snapshots),
        union(tags, more.tags),
        union(branches, more.branches),
        union(consumers, more.consumers),
        archive || more.archive);
  }

  private static <T> List<T> union(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).distinct().toList();
  }

  String describe() {
    return Stream.of(
            listed("snapshots", snapshots),
            listed("tags", tags),
            listed("branches", branches),
            listed("consumers", consumers),
            archive ? "the archived history" : "")
        .filter(part -> !part.isEmpty())
        .collect(Collectors.joining("; "));
  }

  /** The first few, and how many more there are. Empty if there are none. */
  static String listed(String kind, Collection<?> names) {
    String more = names.size() > SHOWN ? " and " + (names.size() - SHOWN) + " more" : "";
    return names.isEmpty()
        ? ""
        : names.stream()
            .limit(SHOWN)
            .map(Object::toString)
            .collect(Collectors.joining(", ", kind + " ", more));
  }
}
