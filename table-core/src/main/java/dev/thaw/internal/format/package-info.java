/**
 * File formats, independent of tables. Each format of rows is a sub-package that implements {@code
 * RowFileReader} and {@code RowFileWriter}; start with those. To add one, implement both and add a
 * constant to {@code snapshot.files.FileFormat}. {@code TableProperties} and {@code FileOrigin}
 * name formats too.
 */
package dev.thaw.internal.format;
