/**
 * Reads and writes Avro: data and delete files as vectors, and manifests as generic records ({@code
 * GenericFile}). Start with {@code AvroReader} and {@code AvroWriter}, the smallest example of a
 * format.
 */
package dev.thaw.internal.format.avro;
