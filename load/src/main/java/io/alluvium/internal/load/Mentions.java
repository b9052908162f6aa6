package io.alluvium.internal.load;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.load.files.AvroFile;
import io.alluvium.internal.load.files.JsonFile;
import io.alluvium.internal.load.files.SourceFile;
import io.alluvium.internal.schemas.avro.AvroRows;
import io.alluvium.internal.schemas.avro.AvroSchemas;
import io.alluvium.internal.schemas.json.JsonRecords;
import io.alluvium.internal.schemas.json.JsonText;
import io.alluvium.internal.schemas.messages.BadMessageException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** The columns that a source speaks of, in its order, with those for which it has only nulls and so gives no type. */
final class Mentions {
    /** By name in lower case. */
    private final Map<String, Mentions> members = new LinkedHashMap<>();

    /** False where the source has a null, or something else that stands for all of a struct's fields. */
    private boolean isRecord;

    /** @param renaming at the top of the table's columns. Of JSON, only those are looked for. */
    static Mentions of(SourceFile file, Renaming renaming) throws IOException {
        Mentions mentions = new Mentions();
        switch (file.format()) {
            case AVRO -> {
                try (AvroFile container = AvroFile.open(file)) {
                    Schema writer = container.schema();
                    mentions.add(AvroRows.isRecord(writer) ? writer : AvroRows.asRecord(writer, "value"), renaming);
                }
            }
            case PARQUET -> {
                try (RowgroupFileReader parquet = file.openParquet()) {
                    mentions.add(parquet.schema(), renaming);
                }
            }
            case JSON -> mentions.addJson(file, renaming);
        }
        file.folderValues().keySet().forEach(name -> mentions.member(renaming.column(name, StructType.of())));
        return mentions;
    }

    static Mentions of(StructType source, Renaming renaming) {
        Mentions mentions = new Mentions();
        mentions.add(source, renaming);
        return mentions;
    }

    void addAll(Mentions other) {
        other.members.forEach((name, member) -> member(name).addAll(member));
    }

    /** The columns in the order of their first mention, and then the others. */
    StructType order(StructType columns) {
        Map<String, Field> left = new LinkedHashMap<>();
        columns.fields().forEach(field -> left.put(key(field.name()), field));
        List<Field> ordered = new ArrayList<>();
        members.forEach((name, member) -> {
            Field field = left.remove(name);
            if (field != null) {
                ordered.add(field.withType(member.orderInside(field.type())));
            }
        });
        ordered.addAll(left.values());
        return new StructType(ordered);
    }

    /** The dotted paths of the columns, and of their structs' fields, that the source's records say nothing of. */
    List<String> lacking(StructType columns) {
        List<String> paths = new ArrayList<>();
        for (Field field : isRecord ? columns.fields() : List.<Field>of()) {
            Mentions member = members.get(key(field.name()));
            if (member == null) {
                paths.add(field.name());
            } else if (field.type() instanceof StructType struct) {
                member.lacking(struct).forEach(path -> paths.add(field.name() + "." + path));
            }
        }
        return paths;
    }

    private DataType orderInside(DataType type) {
        DataType item = Renaming.itemOf(type);
        if (item != null) {
            return Renaming.withItem(type, orderInside(item));
        }
        return type instanceof StructType struct ? order(struct) : type;
    }

    private void add(DataType source, Renaming renaming) {
        DataType item = Renaming.itemOf(source);
        if (item != null) {
            add(item, renaming.item());
        } else if (source instanceof StructType struct) {
            isRecord = true;
            for (Field field : struct.fields()) {
                String column = renaming.column(field.name(), struct);
                member(column).add(field.type(), renaming.inside(column));
            }
        }
    }

    /** The walk goes only where there are columns, as a small schema can stand for any number of fields. */
    private void add(Schema writer, Renaming renaming) {
        Schema item = AvroSchemas.itemOf(writer);
        Schema record = AvroSchemas.withoutNull(writer);
        if (item != null) {
            add(item, renaming.item());
        } else if (record != null
                && record.getType() == Schema.Type.RECORD
                && renaming.existing() instanceof StructType) {
            isRecord = true;
            for (Schema.Field field : record.getFields()) {
                String column = renaming.column(field.name(), field.aliases(), name -> record.getField(name) != null);
                member(column).add(field.schema(), renaming.inside(column));
            }
        }
    }

    /** Reads until every column has been seen, which is mostly in the first record. */
    private void addJson(SourceFile file, Renaming renaming) throws IOException {
        try (JsonFile json = new JsonFile(file)) {
            for (JsonFile.Part part = json.next(1); part != null; part = json.next(Integer.MAX_VALUE)) {
                for (int index = 0; index < part.size(); index++) {
                    JsonRecords.Span span = part.spans().get(index);
                    try (JsonParser parser = JsonText.parser(part.bytes(), span.from(), span.to())) {
                        parser.nextToken();
                        add(parser, renaming);
                    } catch (BadMessageException | JacksonException e) {
                        part.checkSyntax(index);
                    }
                }
                if (hasAll(renaming.existing())) {
                    return;
                }
            }
        }
    }

    private void add(JsonParser parser, Renaming renaming) throws IOException {
        if (!parser.isExpectedStartObjectToken() || !(renaming.existing() instanceof StructType)) {
            parser.skipChildren();
            return;
        }
        isRecord = true;
        while (parser.nextValue() != JsonToken.END_OBJECT) {
            String column = renaming.column(parser.currentName(), StructType.of());
            if (renaming.typeOf(column) == null) {
                parser.skipChildren();
            } else {
                member(column).add(parser, renaming.inside(column));
            }
        }
    }

    private boolean hasAll(@Nullable DataType type) {
        return !(type instanceof StructType struct)
                || struct.fields().stream().allMatch(field -> {
                    Mentions member = members.get(key(field.name()));
                    return member != null && member.hasAll(field.type());
                });
    }

    private Mentions member(String column) {
        return members.computeIfAbsent(key(column), absent -> new Mentions());
    }

    private static String key(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
