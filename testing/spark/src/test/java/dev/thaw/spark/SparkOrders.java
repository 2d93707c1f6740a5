package dev.thaw.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Row;
import java.util.List;
import java.util.Locale;

/** The table {@code db.orders} of (id, region, amount), as Spark creates and changes it. */
record SparkOrders(Spark spark) {
  enum Mode {
    COPY_ON_WRITE,
    MERGE_ON_READ
  }

  enum RowKey {
    IDENTIFIER_FIELDS,
    /** The ids are unique, but only the reader says so. */
    DECLARED_BY_READER,
    /** Some rows are there twice. */
    NONE
  }

  private static final String REGION =
      "element_at(array('eu', 'us', 'asia', NULL), CAST(id % 4 AS INT) + 1)";

  SparkOrders create(Mode mode, int formatVersion, RowKey key, boolean partitioned) {
    spark.sql(
        """
        CREATE TABLE orders (id BIGINT NOT NULL, region STRING, amount INT) USING iceberg %1$s
        TBLPROPERTIES ('format-version'='%2$d', 'write.merge.mode'='%3$s',
          'write.update.mode'='%3$s', 'write.delete.mode'='%3$s')
        """,
        partitioned ? "PARTITIONED BY (region)" : "",
        formatVersion,
        mode.name().toLowerCase(Locale.ROOT).replace('_', '-'));
    if (key == RowKey.IDENTIFIER_FIELDS) {
      spark.sql("ALTER TABLE orders SET IDENTIFIER FIELDS id");
    }
    insert(0, 600);
    if (key == RowKey.NONE) {
      insert(100, 400);
    }
    return this;
  }

  void insert(int fromId, int toId) {
    spark.sql(
        "INSERT INTO orders SELECT id, %s, CAST(id * 37 %% 1000 AS INT) FROM range(%d, %d)",
        REGION, fromId, toId);
  }

  /** Deletes, inserts and updates. Some updates change the region, and some change nothing. */
  void merge(int fromId, int toId) {
    spark.sql(
        """
        MERGE INTO orders o
        USING (SELECT id, %s AS region, CAST(id + %d AS INT) AS amount FROM range(%d, %d, 3)) s
        ON o.id = s.id
        WHEN MATCHED AND s.id %% 5 = 0 THEN DELETE
        WHEN MATCHED AND s.id %% 5 = 1 THEN UPDATE SET region = 'moved'
        WHEN MATCHED AND s.id %% 5 = 2 THEN UPDATE SET amount = o.amount
        WHEN MATCHED THEN UPDATE SET amount = s.amount
        WHEN NOT MATCHED THEN INSERT *
        """,
        REGION, toId, fromId, toId);
  }

  /** Rewrites every data file. */
  void compact() {
    Row result =
        spark
            .sql(
                "CALL system.rewrite_data_files(table => 'db.orders', options => map('rewrite-all',"
                    + " 'true'))")
            .get(0);
    assertThat((Integer) result.get(0)).as("data files rewritten").isPositive();
  }

  List<Row> rows() {
    return spark.sql("SELECT * FROM orders");
  }
}
