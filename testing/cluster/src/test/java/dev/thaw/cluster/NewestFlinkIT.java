package dev.thaw.cluster;

class NewestFlinkIT extends ClusterContract {
  NewestFlinkIT() {
    super(FlinkRelease.NEWEST);
  }
}
