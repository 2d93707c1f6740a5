/**
 * File access: implement {@link Storage} to keep tables on another file system. Start there; {@code
 * LocalStorage} is the implementation for POSIX file systems.
 */
package dev.thaw.io;
