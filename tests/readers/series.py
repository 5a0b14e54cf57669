"""Prints a .pvd series as VTK reads it: a list of frames, each with its time and its parts by name."""

import json
import sys
from pathlib import Path
from xml.etree import ElementTree

from vtkmodules.vtkCommonCore import vtkDataArray, vtkIdList
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader


def tuples(array: vtkDataArray) -> list[object]:
    width = array.GetNumberOfComponents()
    rows = [[array.GetComponent(row, column) for column in range(width)] for row in range(array.GetNumberOfTuples())]
    return [row[0] if width == 1 else row for row in rows]


def read_part(path: Path) -> dict[str, object]:
    reader = vtkXMLPolyDataReader()
    reader.SetFileName(str(path))
    reader.Update()
    data = reader.GetOutput()
    cells = []
    corners = vtkIdList()
    for cell in range(data.GetNumberOfCells()):
        data.GetCellPoints(cell, corners)
        cells.append([corners.GetId(corner) for corner in range(corners.GetNumberOfIds())])
    points = [data.GetPoint(point) for point in range(data.GetNumberOfPoints())]
    part: dict[str, object] = {"file": path.name, "points": points, "cells": cells}
    for fields in (data.GetPointData(), data.GetCellData()):
        for index in range(fields.GetNumberOfArrays()):
            part[fields.GetArrayName(index)] = tuples(fields.GetArray(index))
    return part


def main() -> None:
    # The reader of .pvd files belongs to ParaView, and not to VTK.
    series = Path(sys.argv[1])
    frames: dict[float, dict[str, object]] = {}
    for entry in ElementTree.parse(series).iter("DataSet"):
        time = float(entry.attrib["timestep"])
        frame = frames.setdefault(time, {"time": time})
        if entry.attrib["name"] in frame:
            sys.exit(f"{entry.attrib['name']} is listed twice at {time}")
        frame[entry.attrib["name"]] = read_part(series.parent / entry.attrib["file"])
    json.dump(list(frames.values()), sys.stdout)


if __name__ == "__main__":
    main()
