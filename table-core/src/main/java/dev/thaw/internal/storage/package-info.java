/**
 * Helpers on top of {@code dev.thaw.io}: reads from object stores, tables that were copied
 * elsewhere, and deletion of unused files. Start with {@code RemoteFile}.
 */
package dev.thaw.internal.storage;
