package dev.thaw.internal.snapshot.commit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.error.CatalogException;
import dev.thaw.error.MissingFileException;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.MetadataReader;
import dev.thaw.internal.snapshot.metadata.StoredRef;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Completes an expiry in a REST catalog: restores the tags and branches that another engine created
 * while it was under way, with their snapshots.
 *
 * <p>The protocol cannot require that there is no new ref, and a server drops the refs of the
 * snapshots that it removes. But the metadata log shows which version the server applied the expiry
 * to. The expiry sets a property, and every Thaw commit that sees the property runs this check
 * first. So no file is deleted before the check, even if the expiring process dies.
 */
public final class ExpiryCheck implements MetadataChange {
  private static final Logger LOG = LoggerFactory.getLogger(ExpiryCheck.class);
  private static final String PROPERTY = "thaw.unchecked-expiry";
  private static final String BASE = "base";
  private static final String CHANGED_REFS = "changed-refs";
  private static final Map<String, String> LAYOUT_IDS =
      Map.of("schemas", "schema-id", "partition-specs", "spec-id");

  private final TableHandle table;
  private boolean couldNotTell;

  ExpiryCheck(TableHandle table) {
    this.table = table;
  }

  /**
   * Returns {@code next} with the property that asks for the check. Schemas and specs stay until
   * the check, since a restored snapshot may need them.
   */
  public static TableMetadata requested(String baseFile, TableMetadata base, TableMetadata next) {
    ObjectNode request = Json.object().put(BASE, baseFile);
    base.history().refs().keySet().stream()
        .filter(name -> !Objects.equals(base.history().head(name), next.history().head(name)))
        .forEach(request.putArray(CHANGED_REFS)::add);
    Layout layout = next.layout().edited(json -> keepLayouts(base.layout(), json, request));
    return next.withLayout(layout).withProperty(PROPERTY, request.toString());
  }

  /** Adds the schemas and specs that {@code json} lacks, and notes them in the request. */
  private static void keepLayouts(Layout base, ObjectNode json, ObjectNode request) {
    LAYOUT_IDS.forEach(
        (list, id) -> {
          Set<String> kept = texts(json.path(list), id);
          for (JsonNode element : base.json().path(list)) {
            if (!kept.contains(element.path(id).asText())) {
              json.withArray(list).add(element);
              request.withArray(list).addObject().set(id, element.path(id));
            }
          }
        });
  }

  private static Set<String> texts(JsonNode list, String field) {
    return list.valueStream().map(node -> node.path(field).asText()).collect(Collectors.toSet());
  }

  static boolean isDue(TableMetadata metadata) {
    return metadata.properties().get(PROPERTY) != null;
  }

  @Override
  public TableMetadata applyTo(TableMetadata base) {
    String request = base.properties().get(PROPERTY);
    if (request == null) {
      return base;
    }
    TableMetadata checked = checked(base, request);
    couldNotTell = checked == null;
    return Objects.requireNonNullElse(checked, base).withProperty(PROPERTY, null);
  }

  /** After the commit: fails if the check was not possible, so that no file is deleted. */
  void checkConclusive() {
    if (couldNotTell) {
      throw new CatalogException(
              "Snapshots were expired, but the metadata files from that moment are gone, so Thaw"
                  + " cannot tell whether another engine had just tagged one of them. Their files"
                  + " were kept. Check your tags and branches, raise the property"
                  + " 'write.metadata.previous-versions-max', and run this again.")
          .inTable(table.name());
    }
  }

  /** Goes back through the metadata log to the expiry. Null if the log does not reach that far. */
  private @Nullable TableMetadata checked(TableMetadata now, String request) {
    JsonNode json = Json.parse(request);
    TableMetadata after = now;
    for (int depth = 0; !after.previousFiles().isEmpty(); depth++) {
      List<TableMetadata.PreviousFile> log = after.previousFiles();
      String file = log.get(log.size() - 1).location();
      if (file.equals(json.path(BASE).asText())) {
        // Any later commit may use a schema or spec again, so a later expiry has to decide.
        return depth == 0 ? now.withLayout(withoutUnused(now.layout(), json)) : now;
      }
      TableMetadata before;
      try {
        before = MetadataReader.read(file, table.storage().readAll(file));
      } catch (MissingFileException e) {
        return null;
      }
      if (!request.equals(before.properties().get(PROPERTY))) {
        Set<String> changedOnPurpose =
            json.path(CHANGED_REFS).valueStream().map(JsonNode::asText).collect(Collectors.toSet());
        return now.withHistory(
            withLostRefs(now.history(), before.history(), after.history(), changedOnPurpose));
      }
      after = before;
    }
    return null;
  }

  private static Layout withoutUnused(Layout layout, JsonNode request) {
    return layout.edited(
        json ->
            LAYOUT_IDS.forEach(
                (list, id) -> {
                  Set<String> unused = texts(request.path(list), id);
                  json.withArray(list).removeIf(node -> unused.contains(node.path(id).asText()));
                }));
  }

  private History withLostRefs(
      History now, History beforeExpiry, History afterExpiry, Set<String> changedOnPurpose) {
    Map<Long, StoredSnapshot> snapshots = new LinkedHashMap<>(now.snapshots());
    Map<String, StoredRef> refs = new LinkedHashMap<>(now.refs());
    beforeExpiry
        .refs()
        .forEach(
            (name, ref) -> {
              if (afterExpiry.find(ref.snapshotId()) == null
                  && !changedOnPurpose.contains(name)
                  && refs.putIfAbsent(name, ref) == null) {
                LOG.info("Table {}: restoring '{}', created during an expiry", table.name(), name);
                snapshots.putIfAbsent(ref.snapshotId(), beforeExpiry.snapshot(ref.snapshotId()));
              }
            });
    return new History(snapshots, refs, now.log());
  }
}
