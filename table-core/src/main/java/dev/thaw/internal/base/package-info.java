/**
 * Small utilities that use no other group: options, paths, times, JSON, retries and background
 * work. Every other group may use them. Start with {@code option}.
 */
package dev.thaw.internal.base;
