/**
 * Access to object stores and copied tables. {@code Request} is the one way to call storage from
 * another thread; {@code ReadAhead} and {@code Uploads} use it to read and write side by side.
 */
package dev.thaw.internal.storage;
