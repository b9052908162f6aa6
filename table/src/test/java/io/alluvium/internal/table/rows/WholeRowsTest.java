package io.alluvium.internal.table.rows;

import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.PrimaryKey;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.partition.Partitioning;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WholeRowsTest {
    private static final Field ID = Field.nullable("id", LONG);
    private static final Field CITY = Field.nullable("city", STRING);
    private static final Field ZIP = Field.nullable("zip", STRING);
    private static final Field AT = Field.nullable("at", PrimitiveType.TIMESTAMP);
    private static final TableDefinition PLAIN =
            TableDefinition.of(StructType.of(ID, AT, home(CITY, ZIP))).withPartitioning(Partitioning.parse("day(at)"));
    private static final TableDefinition KEYED = PLAIN.withPrimaryKey(new PrimaryKey(List.of("id"), null));

    @TempDir
    Path folder;

    @Test
    void itFindsColumnsAndFieldsButNeitherTheKeyNorADerivedColumn() {
        assertThat(lost(KEYED, Mentions.of(StructType.of(home(CITY))))).containsExactly("at", "home.zip");
    }

    @Test
    void aStructThatIsNamedAsAWholeLacksNothingInAnyLetterCase() {
        assertThat(lost(KEYED, Mentions.of(List.of("AT", "Home")))).isEmpty();
    }

    @Test
    void aSourceWithoutARecordAndATableWithoutAKeyLoseNothing() {
        assertThat(lost(KEYED, new Mentions())).isEmpty();
        assertThat(lost(PLAIN, Mentions.of(List.of("id")))).isEmpty();
    }

    @Test
    void theUserMayGiveUpAFieldOrAllOfItsStruct() {
        Mentions source = Mentions.of(StructType.of(AT, home()));

        assertThat(lost(KEYED, source, "HOME.zip")).containsExactly("home.city");
        assertThat(lost(KEYED, source, "home")).isEmpty();
    }

    @Test
    void mentionsAddUpAndOrderTheFieldsOfStructsInsideLists() {
        Mentions both = Mentions.of(StructType.of(homes(ZIP)));
        both.addAll(Mentions.of(StructType.of(AT, homes(CITY, ZIP))));

        assertThat(both.order(StructType.of(ID, AT, homes(CITY, ZIP))))
                .isEqualTo(StructType.of(homes(ZIP, CITY), AT, ID));
    }

    private List<String> lost(TableDefinition definition, Mentions source, String... allowed) {
        return new WholeRows(Table.open(TableLocation.of(folder)).preview(definition), List.of(allowed))
                .omission(source)
                .map(WholeRows.Omission::names)
                .orElse(List.of());
    }

    private static Field home(Field... fields) {
        return Field.nullable("home", StructType.of(fields));
    }

    private static Field homes(Field... fields) {
        return Field.nullable("homes", new ArrayType(StructType.of(fields), true));
    }
}
