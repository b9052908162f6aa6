<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.alluvium</groupId>
    <artifactId>alluvium</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>alluvium-jobs</artifactId>
  <description>The ingest and compaction jobs, load and replay.</description>

  <dependencies>
    <dependency>
      <groupId>io.alluvium</groupId>
      <artifactId>alluvium-sink</artifactId>
    </dependency>
    <dependency>
      <groupId>io.alluvium</groupId>
      <artifactId>alluvium-schemas</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>org.yaml</groupId>
      <artifactId>snakeyaml</artifactId>
      <version>2.5</version>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-clients</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.alluvium</groupId>
      <artifactId>alluvium-columnar</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
