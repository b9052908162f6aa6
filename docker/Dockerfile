# Flink with the job jar and the alluvium command. Build it from a clone or from the unpacked archive:
#   docker build -f docker/Dockerfile -t alluvium .

FROM maven:3.9-eclipse-temurin-17 AS release
COPY . /context
WORKDIR /context
RUN --mount=type=cache,target=/root/.m2 \
    if [ -e pom.xml ]; then \
      mvn --batch-mode --quiet -Dquick -Pjob-jar,sources,archive -Dmaven.test.skip -pl cli -am package && \
      tar -xzf cli/target/alluvium-*.tar.gz --strip-components=1; \
    fi

FROM flink:2.2.1-java17
COPY --from=release /context/bin /opt/alluvium/bin
COPY --from=release /context/lib /opt/alluvium/lib
# Flink gives the jars of usrlib a class loader of their own, apart from its lib.
COPY --from=release /context/flink/alluvium-job.jar /opt/flink/usrlib/
ENV PATH=/opt/alluvium/bin:$PATH \
    ALLUVIUM_LOG_DIR=/tmp/alluvium
