/**
 * Storage on S3 through Amazon's SDK, for programs that run without Flink's file systems. Core
 * finds {@code S3Provider} with {@code ServiceLoader}. Start with {@code S3Storage}.
 */
package dev.thaw.s3.internal;
