/**
 * Manifests and manifest lists: the Avro files that list a snapshot's data and delete files. Start
 * with {@link ManifestCache}, through which all of them are read.
 */
package dev.thaw.internal.snapshot.manifest;
