<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.alluvium</groupId>
    <artifactId>alluvium</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>alluvium-storage</artifactId>
  <description>The interface to storage, and the local disk.</description>

  <dependencies>
    <dependency>
      <groupId>io.alluvium</groupId>
      <artifactId>alluvium-columnar</artifactId>
    </dependency>
    <dependency>
      <groupId>commons-io</groupId>
      <artifactId>commons-io</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <!-- The other modules' tests share this one's faulty storage. -->
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
