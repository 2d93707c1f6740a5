package dev.thaw.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.Map;

/** Reads an Elasticsearch index. One that does not exist is empty. */
public record ElasticsearchIndex(Elasticsearch server, String name) {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** How many documents match a query string. */
  public long count(String query) throws IOException {
    refresh();
    String path = "/" + name + "/_count?ignore_unavailable=true&q=";
    return post(path + URLEncoder.encode(query, UTF_8), "").path("count").asLong();
  }

  /** All documents, by id. */
  public Map<String, JsonNode> documents() throws IOException {
    refresh();
    Map<String, JsonNode> documents = new HashMap<>();
    JsonNode page =
        post("/" + name + "/_search?ignore_unavailable=true&scroll=1m&size=10000&sort=_doc", "");
    while (!page.at("/hits/hits").isEmpty()) {
      page.at("/hits/hits")
          .forEach(hit -> documents.put(hit.path("_id").asText(), hit.path("_source")));
      page =
          post(
              "/_search/scroll",
              "{\"scroll\":\"1m\",\"scroll_id\":" + page.path("_scroll_id") + "}");
    }
    return documents;
  }

  /** A new index refuses searches until its shard has started. */
  private void refresh() throws IOException {
    server.request(
        "GET", "/_cluster/health?wait_for_no_initializing_shards=true&wait_for_status=yellow", "");
    server.request("POST", "/" + name + "/_refresh?ignore_unavailable=true", "");
  }

  private JsonNode post(String path, String json) throws IOException {
    return JSON.readTree(server.request("POST", path, json));
  }
}
