/**
 * Lets a command go on where it stopped, for {@code --checkpoints}. It knows nothing of SQL. Start
 * with {@code CheckpointFolder}, which owns the folder, and {@code ResumableJob}.
 */
package dev.thaw.cli.internal.resume;
