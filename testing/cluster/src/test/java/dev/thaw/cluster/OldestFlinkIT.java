package dev.thaw.cluster;

class OldestFlinkIT extends ClusterContract {
  OldestFlinkIT() {
    super(FlinkRelease.OLDEST);
  }
}
