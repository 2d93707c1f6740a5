/**
 * Core's implementation, which may change in any release. It has nine groups, each using only those
 * before it: base, storage, data, format, snapshot, read, write, operation and metastore. {@link
 * TableAccess} leads here from the public API.
 */
package dev.thaw.internal;
