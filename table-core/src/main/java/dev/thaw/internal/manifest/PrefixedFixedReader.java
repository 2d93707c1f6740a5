package dev.thaw.internal.manifest;

import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;

/**
 * Decodes manifests in which partition values of a fixed type have a length before them. Iceberg's
 * library writes them so, against its own Avro schema.
 */
final class PrefixedFixedReader extends GenericDatumReader<GenericRecord> {
  PrefixedFixedReader() {
    super(null, null, AvroFiles.MODEL);
  }

  @Override
  public void setSchema(Schema declared) {
    super.setSchema(asWritten(declared));
  }

  private static Schema asWritten(Schema schema) {
    return switch (schema.getType()) {
      case FIXED ->
          schema.getProp("logicalType") == null ? Schema.create(Schema.Type.BYTES) : schema;
      case UNION ->
          Schema.createUnion(
              schema.getTypes().stream().map(PrefixedFixedReader::asWritten).toList());
      case RECORD ->
          AvroSchemas.record(
              schema.getName(),
              schema.getFields().stream()
                  .map(field -> new Schema.Field(field.name(), asWritten(field.schema())))
                  .toList());
      default -> schema;
    };
  }
}
