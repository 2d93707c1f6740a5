package dev.thaw.internal.metastore.rest;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.base.option.CatalogOptions;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.metastore.Metastore;
import dev.thaw.internal.snapshot.metadata.SchemaJson;
import dev.thaw.internal.snapshot.metadata.SpecJson;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.MetadataStore;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A catalog that speaks Iceberg's REST protocol. */
public final class RestMetastore implements Metastore {
  private static final String TABLE_EXISTS =
      "HEAD /v1/{prefix}/namespaces/{namespace}/tables/{table}";

  private final RestClient client;
  private final Namespaces namespaces;
  private final boolean guards;

  public RestMetastore(CatalogOptions options) {
    this.client = new RestClient(options);
    this.namespaces = new Namespaces(options, client);
    this.guards = options.get(RestOption.GUARD_TAGS);
  }

  @Override
  public List<String> databases() {
    return namespaces.databases();
  }

  @Override
  public @Nullable Map<String, String> databaseProperties(String database) {
    Reply reply = client.ask("GET", pathOf(database), Map.of());
    return reply.isAbsent() ? null : client.read(reply, json -> Json.textMap(json, "properties"));
  }

  @Override
  public boolean createDatabase(String database, Map<String, String> properties) {
    return isDone(
        client.change("POST", "namespaces", namespace(database).putPOJO("properties", properties)));
  }

  @Override
  public boolean dropDatabase(String database) {
    boolean done = isDone(client.change("DELETE", pathOf(database), null));
    namespaces.forget(database);
    return done;
  }

  @Override
  public List<String> tables(String database) {
    return client.list(pathOf(database) + "/tables", Map.of(), "identifiers").stream()
        .map(table -> table.path("name").asText())
        .toList();
  }

  @Override
  public boolean exists(String database, String table) {
    Reply reply =
        client.ask(
            client.config().endpoints().contains(TABLE_EXISTS) ? "HEAD" : "GET",
            pathOf(database, table),
            Map.of());
    if (!reply.succeeded() && reply.status() != Reply.NOT_FOUND) {
      throw client.refusal(reply);
    }
    return reply.succeeded();
  }

  @Override
  public RestStore store(String database, String table) {
    return new RestStore(client, pathOf(database, table), guards);
  }

  /** The server chooses the location, and assigns new field ids. */
  @Override
  public MetadataStore.@Nullable Version create(
      String database, String table, Function<String, TableMetadata> at) {
    TableMetadata metadata = at.apply("");
    ObjectNode request = Json.object().put("name", table).put("stage-create", false);
    request.set("schema", SchemaJson.write(metadata.schema()));
    request.set("partition-spec", SpecJson.write(metadata.layout().spec()));
    request.putPOJO(
        "properties",
        metadata
            .properties()
            .overriddenBy(
                Map.of(
                    TableProperty.FORMAT_VERSION.key(), Integer.toString(metadata.formatVersion())))
            .values());
    Reply reply = client.change("POST", pathOf(database) + "/tables", request);
    return reply.status() == Reply.CONFLICT ? null : store(database, table).read(reply, null);
  }

  @Override
  public boolean register(String database, String table, String metadataFile) {
    return isDone(
        client.change(
            "POST",
            pathOf(database) + "/register",
            Json.object().put("name", table).put("metadata-location", metadataFile)));
  }

  @Override
  public boolean rename(String database, String table, String newDatabase, String newTable) {
    ObjectNode request = Json.object();
    request.set("source", namespace(database).put("name", table));
    request.set("destination", namespace(newDatabase).put("name", newTable));
    Reply reply = client.change("POST", "tables/rename", request);
    return !reply.isAbsent() && isDone(reply);
  }

  /**
   * The server is never asked to purge, since it would also delete files that the table shares with
   * others.
   */
  @Override
  public boolean drop(String database, String table, MetadataStore.@Nullable Version toPurge) {
    Reply reply = client.change("DELETE", pathOf(database, table), null);
    // It may have been renamed meanwhile, and then needs its files.
    return !reply.isAbsent() && isDone(reply);
  }

  private boolean isDone(Reply reply) {
    if (!reply.succeeded() && reply.status() != Reply.CONFLICT) {
      throw client.refusal(reply);
    }
    return reply.succeeded();
  }

  private ObjectNode namespace(String database) {
    return Json.object().putPOJO("namespace", namespaces.levelsOf(database));
  }

  private String pathOf(String database) {
    return namespaces.pathOf(namespaces.levelsOf(database));
  }

  private String pathOf(String database, String table) {
    return pathOf(database) + "/tables/" + Http.encode(table);
  }

  @Override
  public String toString() {
    return client.toString();
  }
}
