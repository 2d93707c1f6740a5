package dev.thaw.examples.pgbench;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.thaw.row.Row;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** A row of {@code pgbench_accounts}. */
@JsonIgnoreProperties("_op")
record Account(
    int aid, @Nullable Integer bid, @Nullable Integer abalance, @Nullable String filler) {
  private static final ObjectMapper JSON = new ObjectMapper();

  static Account of(Row row) {
    return new Account(
        (Integer) requireNonNull(row.get(0)),
        (Integer) row.get(1),
        (Integer) row.get(2),
        (String) row.get(3));
  }

  static Account from(JsonNode json) {
    return JSON.convertValue(json, Account.class);
  }

  static Account parse(String json) {
    try {
      return JSON.readValue(json, Account.class);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
