/** Work that runs in the background or can be cancelled. Start with {@code BackgroundTask}. */
package dev.thaw.internal.base.task;
