/**
 * Small utilities that know nothing about tables: options, paths, times, JSON, retries and
 * background work. Every other group may use them. Start with {@code option}.
 */
package dev.thaw.internal.base;
