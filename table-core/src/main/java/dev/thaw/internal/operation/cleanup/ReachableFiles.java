package dev.thaw.internal.operation.cleanup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.thaw.error.MissingFileException;
import dev.thaw.internal.base.path.FileIdentities;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.metadata.DeletedKeyFiles;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.TableHandle;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.MurmurHash3;

/**
 * The files that a table's retained snapshots use. Manifests and their lists never change, so each
 * is read once, and later updates read only what was committed since.
 *
 * <p>It reads what each snapshot lists and ignores ancestry: history has gaps, and a cherry-pick
 * puts one file into snapshots that are not related. Files are held as 64-bit hashes. A collision
 * only keeps a file that could have been deleted.
 */
final class ReachableFiles {
  /** A manifest with the hashes of itself and its files, or a list with its hash and manifests. */
  private static final class Node {
    final long[] hashes;
    final List<Node> manifests;

    Node(Stream<String> locations, List<Node> manifests, FileIdentities identities) {
      this.hashes = locations.flatMapToLong(location -> hashesOf(location, identities)).toArray();
      this.manifests = manifests;
    }
  }

  private final TableHandle table;
  private final Map<String, Node> lists = new HashMap<>();
  private final Map<String, Node> manifests = new HashMap<>();
  private List<String> otherFiles = List.of();

  ReachableFiles(TableHandle table) {
    this.table = table;
  }

  /** Catches up with the table as it is now, and returns that version. */
  MetadataStore.Version refresh(FileIdentities identities) {
    while (true) {
      MetadataStore.Version version = CommitLoop.checkedVersion(table);
      if (tryUpdate(version.metadata(), identities)) {
        return version;
      }
    }
  }

  /**
   * Updates to a version of the table. Returns false if another process has since expired a part of
   * it, and fails if a retained snapshot cannot be read.
   */
  boolean tryUpdate(TableMetadata metadata, FileIdentities identities) {
    Set<String> retained = new HashSet<>();
    List<StoredSnapshot> unread = new ArrayList<>();
    for (StoredSnapshot snapshot : metadata.history().snapshots().values()) {
      if (retained.add(keyOf(snapshot)) && !lists.containsKey(keyOf(snapshot))) {
        unread.add(snapshot);
      }
    }
    for (StoredSnapshot snapshot :
        table.manifests().fetchingLists(unread, manifest -> !hasManifest(manifest.location()))) {
      try {
        lists.computeIfAbsent(
            keyOf(snapshot), unused -> read(snapshot, metadata.layout(), identities));
      } catch (MissingFileException e) {
        if (table.refresh().history().find(snapshot.id()) != null) {
          throw e;
        }
        return false;
      }
    }
    lists.keySet().retainAll(retained);
    Set<Node> listed = new HashSet<>();
    lists.values().forEach(list -> listed.addAll(list.manifests));
    manifests.values().retainAll(listed);
    otherFiles =
        Stream.concat(
                metadata.layout().statisticsFiles().stream(), DeletedKeyFiles.locationsIn(metadata))
            .toList();
    return true;
  }

  /** A shortcut that compares the location as text. Only {@link #unreachable} is conclusive. */
  boolean hasManifest(String location) {
    return manifests.containsKey(location);
  }

  /** The locations that no retained snapshot uses under any equivalent path, each file once. */
  List<String> unreachable(Collection<String> locations, FileIdentities identities) {
    Set<String> seen = new HashSet<>();
    Node others = new Node(otherFiles.stream(), List.of(), identities);
    return outside(
            List.of(lists.values(), manifests.values(), List.of(others)), locations, identities)
        .filter(location -> seen.add(identities.of(location)))
        .toList();
  }

  /** The locations that none of these retained snapshots uses. */
  List<String> unusedBy(
      List<StoredSnapshot> snapshots, Collection<String> locations, FileIdentities identities) {
    List<Node> nodes = new ArrayList<>();
    for (StoredSnapshot snapshot : snapshots) {
      Node list = requireNonNull(lists.get(keyOf(snapshot)));
      nodes.add(list);
      nodes.addAll(list.manifests);
      nodes.add(new Node(DeletedKeyFiles.locationsIn(snapshot), List.of(), identities));
    }
    return outside(List.of(nodes), locations, identities).toList();
  }

  private static Stream<String> outside(
      List<Collection<Node>> all, Collection<String> locations, FileIdentities identities) {
    LongSet dead = new LongOpenHashSet();
    locations.forEach(location -> hashesOf(location, identities).forEach(dead::add));
    for (Collection<Node> nodes : all) {
      for (Node node : nodes) {
        for (long hash : node.hashes) {
          dead.remove(hash);
        }
      }
    }
    return locations.stream()
        .filter(location -> hashesOf(location, identities).allMatch(dead::contains));
  }

  private static String keyOf(StoredSnapshot snapshot) {
    return Objects.requireNonNullElseGet(snapshot.manifestList(), () -> "#" + snapshot.id());
  }

  private Node read(Manifest manifest, Layout layout, FileIdentities identities) {
    Stream<String> files =
        table.manifests().readLiveEntries(manifest, layout).stream()
            .map(entry -> entry.file().location());
    return new Node(Stream.concat(Stream.of(manifest.location()), files), List.of(), identities);
  }

  private Node read(StoredSnapshot snapshot, Layout layout, FileIdentities identities) {
    List<Manifest> all = table.manifests().readAllManifests(snapshot);
    List<Node> listed =
        table
            .manifests()
            .fetching(all, manifest -> !hasManifest(manifest.location()))
            .map(
                manifest ->
                    manifests.computeIfAbsent(
                        manifest.location(), unused -> read(manifest, layout, identities)))
            .toList();
    return new Node(Stream.ofNullable(snapshot.manifestList()), listed, identities);
  }

  /** The path as written counts too, since a link may lead elsewhere by the next clean-up. */
  private static LongStream hashesOf(String location, FileIdentities identities) {
    String written = FileIdentities.pathOf(location);
    String real = identities.of(location);
    return written.equals(real)
        ? LongStream.of(hash(real))
        : LongStream.of(hash(written), hash(real));
  }

  private static long hash(String path) {
    return MurmurHash3.hash128x64(path.getBytes(UTF_8))[0];
  }
}
