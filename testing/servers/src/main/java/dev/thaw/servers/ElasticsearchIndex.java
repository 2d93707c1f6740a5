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
    String path = "/" + name + "/_count?q=" + URLEncoder.encode(query, UTF_8);
    return refresh() ? post(path, "").path("count").asLong() : 0;
  }

  /** All documents, by id. */
  public Map<String, JsonNode> documents() throws IOException {
    Map<String, JsonNode> documents = new HashMap<>();
    String search = "/" + name + "/_search?scroll=1m&size=10000&sort=_doc";
    JsonNode page = refresh() ? post(search, "") : JSON.missingNode();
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

  /** Returns whether the index exists. A new one refuses searches until its shard has started. */
  private boolean refresh() throws IOException {
    if (server.request("GET", "/" + name + "/_alias?ignore_unavailable=true", "").equals("{}")) {
      return false;
    }
    server.probe();
    post("/" + name + "/_refresh", "");
    return true;
  }

  private JsonNode post(String path, String json) throws IOException {
    return JSON.readTree(server.request("POST", path, json));
  }
}
