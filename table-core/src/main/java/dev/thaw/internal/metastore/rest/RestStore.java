package dev.thaw.internal.metastore.rest;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.Version;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.snapshot.commit.ExpiryCheck;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.MetadataReader;
import dev.thaw.internal.snapshot.metadata.StoredRef;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.MetadataStore;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** One table of a REST catalog. The rest of Thaw never sees its {@link GuardTags}. */
final class RestStore implements MetadataStore {
  private final RestClient client;
  private final String path;
  private final boolean guards;
  private volatile @Nullable Etag etag;

  private record Etag(String file, String value) {}

  RestStore(RestClient client, String path, boolean guards) {
    this.client = client;
    this.path = path;
    this.guards = guards;
  }

  @Override
  public @Nullable Version load(@Nullable Version known) {
    Etag last = etag;
    Reply reply =
        client.ask(
            "GET",
            path,
            known != null && last != null && last.file().equals(known.file())
                ? Map.of("If-None-Match", last.value())
                : Map.of());
    if (known != null && reply.status() == Reply.NOT_MODIFIED) {
      return known;
    }
    return reply.isAbsent() ? null : read(reply, known);
  }

  Version read(Reply reply, @Nullable Version known) {
    return client.readBytes(
        reply,
        body -> {
          LoadedTable loaded = LoadedTable.in(body);
          String file = loaded.file();
          etag = reply.etag() == null ? null : new Etag(file, reply.etag());
          if (known != null && known.file().equals(file)) {
            return known;
          }
          TableMetadata metadata = MetadataReader.read(file, loaded.metadata());
          Map<String, StoredRef> visible = new LinkedHashMap<>(metadata.history().refs());
          Map<String, StoredRef> hidden = new LinkedHashMap<>(visible);
          visible.keySet().removeIf(GuardTags::isGuard);
          hidden.keySet().removeAll(visible.keySet());
          return Version.ofUniqueFile(metadata.withRefs(visible), file, hidden);
        });
  }

  @Override
  public @Nullable Version swap(@Nullable Version base, TableMetadata next) {
    Reply reply = client.change("POST", path, request(requireNonNull(base), next));
    if (reply.deniesAccess()) {
      throw client.refusal(reply);
    }
    Version committed;
    try {
      committed = reply.succeeded() ? read(reply, null) : afterRefusal(base, next);
    } catch (RuntimeException e) {
      throw RestClient.unknown(e);
    }
    if (committed == null && !reply.allowsCommitRetry()) {
      throw client.refusal(reply);
    }
    return committed;
  }

  @Override
  public boolean writesMetadataFiles() {
    return false;
  }

  private JsonNode request(Version base, TableMetadata next) {
    for (String name : next.history().refs().keySet()) {
      if (GuardTags.isGuard(name)) {
        throw new InvalidInputException(
            "In a REST catalog, Thaw keeps the name '%s' for a tag of its own. Choose another."
                .formatted(name));
      }
    }
    TableMetadata before = withRefs(base.metadata(), base.hiddenRefs());
    TableMetadata after =
        withRefs(
            next, guards ? GuardTags.after(base.metadata().history(), next.history()) : Map.of());
    if (!next.history().snapshots().keySet().containsAll(before.history().snapshots().keySet())) {
      checkKeepsMetadataLog(before);
      after = ExpiryCheck.requested(base.file(), before, after);
    }
    Set<String> required = new TreeSet<>(before.history().refs().keySet());
    required.addAll(next.history().refs().keySet());
    required.add(History.MAIN);
    required.add(GuardTags.FIXED);
    ObjectNode request = Json.object();
    request.set("requirements", requirements(before, required));
    return request.set("updates", Updates.between(before, after, !guards));
  }

  private static void checkKeepsMetadataLog(TableMetadata metadata) {
    if (metadata.previousFiles().isEmpty()) {
      throw new UnsupportedFeatureException(
          "The REST catalog gives no 'metadata-log', so Thaw could not tell whether another engine"
              + " tags a snapshot while it is removed. Nothing was changed. Expire snapshots with"
              + " the catalog's own maintenance.");
    }
  }

  private static TableMetadata withRefs(TableMetadata metadata, Map<String, StoredRef> more) {
    Map<String, StoredRef> refs = new LinkedHashMap<>(metadata.history().refs());
    refs.putAll(more);
    return metadata.withRefs(refs);
  }

  /**
   * Checks whether a refused commit was applied after all. A proxy may repeat a request and return
   * the refusal of the repeat. Treating that as a rejection would delete committed manifests.
   */
  private @Nullable Version afterRefusal(Version base, TableMetadata next) {
    List<StoredSnapshot> added =
        next.history().snapshots().values().stream()
            .filter(snapshot -> base.metadata().history().find(snapshot.id()) == null)
            .toList();
    Version now = added.isEmpty() ? null : load(base);
    StoredSnapshot found = now == null ? null : now.metadata().history().find(added.get(0).id());
    return found != null && Objects.equals(found.manifestList(), added.get(0).manifestList())
        ? now
        : null;
  }

  /**
   * Every requirement that the protocol offers, so that a commit applies only to the metadata that
   * it was validated against. Each of {@code refs} must be where it is in the base, or absent.
   */
  private static ArrayNode requirements(TableMetadata base, Set<String> refs) {
    ArrayNode all = Json.MAPPER.createArrayNode();
    if (base.uuid() != null) {
      all.addObject().put("type", "assert-table-uuid").put("uuid", base.uuid());
    }
    for (String name : refs) {
      StoredRef ref = base.history().refs().get(name);
      all.addObject()
          .put("type", "assert-ref-snapshot-id")
          .put("ref", name)
          .put("snapshot-id", ref == null ? null : ref.snapshotId());
    }
    JsonNode layout = base.layout().json();
    require(all, "current-schema-id", layout.path("current-schema-id"));
    require(all, "last-assigned-field-id", layout.path("last-column-id"));
    require(all, "default-spec-id", layout.path("default-spec-id"));
    require(all, "last-assigned-partition-id", layout.path("last-partition-id"));
    require(all, "default-sort-order-id", layout.path("default-sort-order-id"));
    return all;
  }

  private static void require(ArrayNode all, String name, JsonNode value) {
    all.addObject().put("type", "assert-" + name).put(name, value.asInt());
  }

  /**
   * A reply that holds a table. The metadata stays unparsed, since the caller often has it already.
   */
  private record LoadedTable(String file, byte[] metadata) {
    static LoadedTable in(byte[] body) {
      String file = null;
      byte[] metadata = null;
      try (JsonParser parser = Json.MAPPER.createParser(body)) {
        parser.nextToken();
        for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
          parser.nextToken();
          int start = (int) parser.currentTokenLocation().getByteOffset();
          parser.skipChildren();
          if (field.equals("metadata-location")) {
            file = parser.getValueAsString();
          } else if (field.equals("metadata")) {
            metadata =
                Arrays.copyOfRange(body, start, (int) parser.currentLocation().getByteOffset());
          }
        }
      } catch (IOException e) {
        throw new IllegalArgumentException("it is not valid JSON", e);
      }
      if (file == null || metadata == null) {
        throw new IllegalArgumentException("it lacks 'metadata' or 'metadata-location'");
      }
      return new LoadedTable(file, metadata);
    }
  }
}
