package io.alluvium.internal.jobs.load;

import com.google.common.collect.AbstractIterator;
import io.alluvium.internal.jobs.files.BadRecordException;
import io.alluvium.internal.jobs.files.JsonFile;
import io.alluvium.internal.jobs.files.SourceFile;
import io.alluvium.internal.schemas.Message;
import java.io.Closeable;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The first records of some JSON files, each valid until the next is asked for. */
final class JsonSample extends AbstractIterator<Message> implements Closeable {
    private final Iterator<SourceFile> files;
    private final Message message = new Message();
    private long bytesLeft;
    private @Nullable JsonFile open;
    private @Nullable SourceFile current;
    private JsonFile.@Nullable Part part;
    private int index;

    JsonSample(List<SourceFile> files, long bytes) {
        this.files = files.iterator();
        bytesLeft = bytes;
    }

    @Override
    protected @Nullable Message computeNext() {
        while (part == null || index == part.size()) {
            if (bytesLeft <= 0 || (open == null && !files.hasNext())) {
                return endOfData();
            }
            readPart(open == null || current == null ? files.next() : current);
        }
        part.view(index++, message);
        bytesLeft -= message.value().length();
        return message;
    }

    private void readPart(SourceFile file) {
        try {
            current = file;
            open = open == null ? new JsonFile(file) : open;
            part = open.next(Integer.MAX_VALUE);
            index = 0;
            if (part == null) {
                close();
            }
        } catch (BadRecordException e) {
            // The load reports it, unless an earlier record is bad too.
            part = null;
            bytesLeft = 0;
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    @Override
    public void close() throws IOException {
        if (open != null) {
            open.close();
            open = null;
        }
    }
}
