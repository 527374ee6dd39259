"""Small PDFs, written operator by operator."""

FONTS = {"Sans": "Helvetica", "Mono": "Courier", "Math": "Symbol"}


def text(x, y, string, font="Sans", size=12, before=""):
    return f"q BT {before} /{font} {size} Tf {x} {y} Td ({string}) Tj ET Q\n"


def picture(x, y, width, height):
    """A chequerboard of 60 by 40 pixels."""
    return f"q {width} 0 0 {height} {x} {y} cm /Picture Do Q\n"


def stream(content, entries=""):
    return f"<< {entries} /Length {len(content)} >>\nstream\n{content}\nendstream"


def make_pdf(*contents, size=(300, 200), page="", catalog="", trailer="", extra=()):
    """A page for each content stream. The `extra` objects are numbered from 5."""
    fonts = "".join(
        f"/{name} << /Type /Font /Subtype /Type1 /BaseFont /{face} >> "
        for name, face in FONTS.items()
    )
    first = 5 + len(extra)
    kids = " ".join(f"{first + 2 * index} 0 R" for index in range(len(contents)))
    squares = "".join("00" if (x // 5 + y // 5) % 2 else "ff" for y in range(40) for x in range(60))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(contents)} >>",
        f"<< /Font << {fonts} >> /XObject << /Picture 4 0 R /Extra 5 0 R >> >>",
        stream(
            squares,
            "/Subtype /Image /Width 60 /Height 40 /ColorSpace /DeviceGray /BitsPerComponent 8 "
            "/Filter /ASCIIHexDecode",
        ),
        *extra,
    ]
    for content in contents:
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {size[0]} {size[1]}] /Resources 3 0 R "
            f"/Contents {len(objects) + 2} 0 R {page} >>",
            stream(content),
        ]
    body, table = "%PDF-1.7\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    end = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {trailer} >>\nstartxref\n{len(body)}\n"
    return f"{body}{table}{end}%%EOF\n".encode("latin-1")
