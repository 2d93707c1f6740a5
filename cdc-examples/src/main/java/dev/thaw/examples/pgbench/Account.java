package dev.thaw.examples.pgbench;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.thaw.row.Row;
import org.jspecify.annotations.Nullable;

/** A row of {@code pgbench_accounts}. */
@JsonIgnoreProperties("_op")
record Account(
    int aid, @Nullable Integer bid, @Nullable Integer abalance, @Nullable String filler) {
  static Account of(Row row) {
    return new Account(
        (Integer) requireNonNull(row.get(0)),
        (Integer) row.get(1),
        (Integer) row.get(2),
        (String) row.get(3));
  }
}
