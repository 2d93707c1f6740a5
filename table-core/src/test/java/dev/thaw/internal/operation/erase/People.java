package dev.thaw.internal.operation.erase;

import dev.thaw.filter.Filter;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Erasure;
import dev.thaw.table.Table;
import dev.thaw.testing.Residue;
import java.nio.file.Path;
import java.util.List;

/** A table of people. Every value of the one to erase has a mark, and is a file's upper bound. */
final class People {
  static final String MARK = "zzsecret";
  static final String ID = MARK + "-id";
  static final String EMAIL = MARK + "@last";
  static final Filter BY_ID = Filter.equal("id", ID);
  static final Filter BY_EMAIL = Filter.equal("email", EMAIL);

  static final Schema KEYED =
      Schema.builder()
          .required("id", Types.STRING)
          .optional("email", Types.STRING)
          .optional("version", Types.LONG)
          .primaryKey("id")
          .build();
  static final Schema KEYLESS = KEYED.withKey(List.of());

  private People() {}

  static Row earlier(long version) {
    return Row.of(ID, MARK + "@" + version, version);
  }

  static Row last(long version) {
    return Row.of(ID, EMAIL, version);
  }

  static Row other(int id, long version) {
    return Row.of("p" + id, "mail" + id % 3, version);
  }

  static List<Row> without(List<Row> rows) {
    return rows.stream().filter(row -> !row.get(0).equals(ID)).toList();
  }

  static List<Path> residue(Table table) {
    return Residue.of(MARK, Locations.toPath(table.location()));
  }

  static Erasure.Result erase(Table table, Filter filter) {
    return table.cleanup().newErasure(filter).force(true).commit();
  }
}
