<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.alluvium</groupId>
    <artifactId>alluvium</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>alluvium-sink</artifactId>
  <description>The Flink operators that write, commit and compact.</description>

  <dependencies>
    <dependency>
      <groupId>io.alluvium</groupId>
      <artifactId>alluvium-compaction</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-streaming-java</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-clients</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.alluvium</groupId>
      <artifactId>alluvium-columnar</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.alluvium</groupId>
      <artifactId>alluvium-table</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
