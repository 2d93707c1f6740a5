/**
 * Gives core access to Flink's file systems, such as S3 and HDFS. Start with {@code FlinkStorage}.
 */
package dev.thaw.flink.common.internal.storage;
