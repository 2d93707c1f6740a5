package dev.thaw.internal.snapshot.manifest;

import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;

/** The Avro schemas of manifests and manifest lists in format versions 2 and 3. */
final class ManifestSchemas {
  static final String FIELD_ID = "field-id";

  private static final Schema BOOLEAN = Schema.create(Schema.Type.BOOLEAN);
  private static final Schema INT = Schema.create(Schema.Type.INT);
  private static final Schema LONG = Schema.create(Schema.Type.LONG);
  private static final Schema STRING = Schema.create(Schema.Type.STRING);
  private static final Schema BYTES = Schema.create(Schema.Type.BYTES);

  private ManifestSchemas() {}

  static Schema manifestList(int formatVersion) {
    Schema summary =
        record(
            "r508",
            List.of(
                required(FieldIds.CONTAINS_NULL, "contains_null", BOOLEAN),
                optional(FieldIds.CONTAINS_NAN, "contains_nan", BOOLEAN),
                optional(FieldIds.LOWER_BOUND, "lower_bound", BYTES),
                optional(FieldIds.UPPER_BOUND, "upper_bound", BYTES)));
    List<Schema.Field> fields =
        new ArrayList<>(
            List.of(
                required(FieldIds.MANIFEST_PATH, "manifest_path", STRING),
                required(FieldIds.MANIFEST_LENGTH, "manifest_length", LONG),
                required(FieldIds.SPEC_ID, "partition_spec_id", INT),
                required(FieldIds.MANIFEST_CONTENT, "content", INT),
                required(FieldIds.SEQUENCE, "sequence_number", LONG),
                required(FieldIds.MIN_SEQUENCE, "min_sequence_number", LONG),
                required(FieldIds.ADDED_SNAPSHOT_ID, "added_snapshot_id", LONG),
                required(FieldIds.ADDED_FILES, "added_files_count", INT),
                required(FieldIds.EXISTING_FILES, "existing_files_count", INT),
                required(FieldIds.DELETED_FILES, "deleted_files_count", INT),
                required(FieldIds.ADDED_ROWS, "added_rows_count", LONG),
                required(FieldIds.EXISTING_ROWS, "existing_rows_count", LONG),
                required(FieldIds.DELETED_ROWS, "deleted_rows_count", LONG),
                optional(FieldIds.PARTITIONS, "partitions", array(508, summary)),
                optional(FieldIds.MANIFEST_KEY_METADATA, "key_metadata", BYTES)));
    if (formatVersion >= 3) {
      fields.add(optional(FieldIds.MANIFEST_FIRST_ROW_ID, "first_row_id", LONG));
    }
    return record("manifest_file", fields);
  }

  static Schema manifest(int formatVersion, Schema partition) {
    List<Schema.Field> file =
        new ArrayList<>(
            List.of(
                required(FieldIds.FILE_CONTENT, "content", INT),
                required(FieldIds.FILE_PATH, "file_path", STRING),
                required(FieldIds.FILE_FORMAT, "file_format", STRING),
                required(FieldIds.PARTITION, "partition", partition),
                required(FieldIds.RECORD_COUNT, "record_count", LONG),
                required(FieldIds.FILE_SIZE, "file_size_in_bytes", LONG),
                optional(FieldIds.COLUMN_SIZES, "column_sizes", map(117, LONG)),
                optional(FieldIds.VALUE_COUNTS, "value_counts", map(119, LONG)),
                optional(FieldIds.NULL_COUNTS, "null_value_counts", map(121, LONG)),
                optional(FieldIds.NAN_COUNTS, "nan_value_counts", map(138, LONG)),
                optional(FieldIds.LOWER_BOUNDS, "lower_bounds", map(126, BYTES)),
                optional(FieldIds.UPPER_BOUNDS, "upper_bounds", map(129, BYTES)),
                optional(FieldIds.FILE_KEY_METADATA, "key_metadata", BYTES),
                optional(FieldIds.SPLIT_OFFSETS, "split_offsets", array(133, LONG)),
                optional(FieldIds.EQUALITY_IDS, "equality_ids", array(136, INT)),
                optional(FieldIds.SORT_ORDER_ID, "sort_order_id", INT),
                optional(FieldIds.REFERENCED_DATA_FILE, "referenced_data_file", STRING)));
    if (formatVersion >= 3) {
      file.add(optional(FieldIds.FILE_FIRST_ROW_ID, "first_row_id", LONG));
      file.add(optional(FieldIds.CONTENT_OFFSET, "content_offset", LONG));
      file.add(optional(FieldIds.CONTENT_SIZE, "content_size_in_bytes", LONG));
    }
    return record(
        "manifest_entry",
        List.of(
            required(FieldIds.STATUS, "status", INT),
            optional(FieldIds.SNAPSHOT_ID, "snapshot_id", LONG),
            optional(FieldIds.DATA_SEQUENCE, "sequence_number", LONG),
            optional(FieldIds.FILE_SEQUENCE, "file_sequence_number", LONG),
            required(FieldIds.DATA_FILE, "data_file", record("r2", file))));
  }

  static Schema record(String name, List<Schema.Field> fields) {
    return Schema.createRecord(name, null, null, false, fields);
  }

  static Schema.Field optional(int id, String name, Schema type) {
    Schema nullable = Schema.createUnion(Schema.create(Schema.Type.NULL), type);
    return withId(id, new Schema.Field(name, nullable, null, Schema.Field.NULL_DEFAULT_VALUE));
  }

  static Schema withoutNull(Schema type) {
    return type.isUnion()
        ? type.getTypes().stream().filter(branch -> !branch.isNullable()).findFirst().orElse(type)
        : type;
  }

  private static Schema.Field required(int id, String name, Schema type) {
    return withId(id, new Schema.Field(name, type));
  }

  private static Schema.Field withId(int id, Schema.Field field) {
    field.addProp(FIELD_ID, id);
    return field;
  }

  private static Schema array(int elementId, Schema element) {
    Schema array = Schema.createArray(element);
    array.addProp("element-id", elementId);
    return array;
  }

  /** A map from field ids. In each of these, the value's id follows the key's. */
  private static Schema map(int keyId, Schema value) {
    Schema array =
        Schema.createArray(
            record(
                "k" + keyId + "_v" + (keyId + 1),
                List.of(required(keyId, "key", INT), required(keyId + 1, "value", value))));
    array.addProp("logicalType", "map");
    return array;
  }
}
