/**
 * Iceberg's types, fields and schemas. Start with {@link Schema#builder}; {@link Types} lists the
 * types.
 */
package dev.thaw.schema;
