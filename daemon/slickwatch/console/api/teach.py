"""Teaching a pixel classifier. A change to a project answers with the project as it then is."""

import os
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field, FiniteFloat

from slickdetect.pixels.classes import TeachingError
from slickdetect.pixels.classifier import Classifier
from slickdetect.pixels.project import Project
from slickwatch.console.api.files import Jpeg
from slickwatch.console.context import Shared
from slickwatch.console.projects import describe_project, encoded_tiles, image_tile
from slickwatch.console.reports import stored_report
from slickwatch.console.sources import source_of
from slickwatch.text import Json

_MOST_NAME_BYTES = 255

router = APIRouter(prefix="/projects", tags=["teach"])


def _project(context: Shared, project: str) -> Project:
    return context.projects.get(project)


Opened = Annotated[Project, Depends(_project)]


class Named(BaseModel):
    name: str = Field(min_length=1)


class ClassChange(BaseModel):
    name: str | None = None
    colour: str | None = Field(None, description="#rrggbb")
    mute: bool | None = None


class ChosenReport(BaseModel):
    report_id: str = Field(min_length=1)


class Click(BaseModel):
    image_id: str
    column: FiniteFloat
    row: FiniteFloat
    class_id: int
    size: Literal[1, 3] = 1


class View(BaseModel):
    """A window in the image's pixels, its size on the screen, and the pixel to start from."""

    left: FiniteFloat
    top: FiniteFloat
    right: FiniteFloat
    bottom: FiniteFloat
    width: int = Field(le=8192)
    height: int = Field(le=8192)
    column: FiniteFloat | None = None
    row: FiniteFloat | None = None


def taught(project: Project) -> Classifier:
    """The project's classifier, or a TeachingError if it has none yet."""
    if (classifier := project.classifier()) is None:
        raise TeachingError("nothing has been taught yet")
    return classifier


@router.get("")
def list_projects(context: Shared) -> Json:
    """The names of the home's projects."""
    return {"projects": context.projects.names()}


@router.post("")
def create_project(context: Shared, named: Named) -> Json:
    """Start an empty project."""
    return describe_project(context.projects.create(named.name))


@router.get("/{project}")
def get_project(project: Opened) -> Json:
    """Its classes, images and clicks, the tree's size and the features that it uses."""
    return describe_project(project)


@router.delete("/{project}")
def delete_project(context: Shared, project: str) -> Json:
    """For good. A classifier that was deployed from it stays in force."""
    context.projects.delete(project)
    return list_projects(context)


@router.post("/{project}/classes")
def add_class(project: Opened, named: Named) -> Json:
    """Add a class to teach."""
    project.add_class(named.name)
    return describe_project(project)


@router.patch("/{project}/classes/{class_id}")
def change_class(project: Opened, class_id: int, change: ClassChange) -> Json:
    """Rename, recolour or mute a class."""
    project.change_class(class_id, **change.model_dump())
    return describe_project(project)


@router.delete("/{project}/classes/{class_id}")
def erase_class(project: Opened, class_id: int) -> Json:
    """Remove a class and its clicks."""
    project.erase_class(class_id)
    return describe_project(project)


@router.post("/{project}/images")
def add_scene(context: Shared, project: Opened, searched: ChosenReport) -> Json:
    """Adds a scene that the service has searched, and gives the image."""
    with context.store() as store:
        scene, settings = stored_report(store, searched.report_id)["scene"], context.settings(store)
        places = context.places(store, scene["id"])
    path = source_of(places)
    return asdict(project.add_image(path, settings.detection_options(), name=scene["name"]))


@router.post("/{project}/uploads")
async def upload_image(context: Shared, project: Opened, name: str, request: Request) -> Json:
    """The body is the file itself: a picture, a GeoTIFF or a zipped product. Gives the image."""
    if (
        not name.isprintable()
        or "/" in name
        or not name.strip(".")
        or len(os.fsencode(name)) > _MOST_NAME_BYTES
    ):
        raise TeachingError("give the file's own name, without a folder")
    with tempfile.TemporaryDirectory(dir=context.scratch) as folder:
        with Path(folder, name).open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
        return asdict(await run_in_threadpool(project.add_image, Path(folder, name)))


@router.delete("/{project}/images/{image_id}")
def remove_image(project: Opened, image_id: str) -> Json:
    """What its clicks taught is kept."""
    project.remove_image(image_id)
    return describe_project(project)


@router.get("/{project}/images/{image_id}/tiles/{level}/{across}/{down}", response_class=Jpeg)
def get_image_tile(project: Opened, image_id: str, level: int, across: int, down: int) -> Response:
    """One JPEG tile of an image at one of its zoom `levels`."""
    return Jpeg(image_tile(project.surface(image_id), level, across, down))


@router.get("/{project}/images/{image_id}/overlay", response_class=StreamingResponse)
def get_overlay(context: Shared, project: Opened, image_id: str, view: Annotated[View, Query()]) -> Response:
    """Tiles of classes, nearest first. A later request for the same view ends this one early.

    A tile is its left, top, width and height as little-endian 16-bit numbers, then a class's id a pixel.
    """
    window = view.left, view.top, view.right - view.left, view.bottom - view.top
    viewport = context.projects.view(project, image_id, window, (view.width, view.height))
    near = None if view.column is None or view.row is None else (view.column, view.row)
    tiles = encoded_tiles(viewport.tiles(project.classifier(), near))
    return StreamingResponse(tiles, 200, {"cache-control": "no-store"}, "application/octet-stream")


@router.post("/{project}/clicks")
def add_click(project: Opened, click: Click) -> Json:
    """Teach the class of one pixel."""
    project.click(**click.model_dump())
    return describe_project(project)


@router.post("/{project}/undo")
def undo_edit(project: Opened) -> Json:
    """Takes back the last click, or change to the classes."""
    project.undo()
    return describe_project(project)


@router.get("/{project}/classifier")
def get_classifier(project: Opened) -> Json:
    """The file that `slickwatch pixels` runs over whole scenes."""
    return taught(project).to_dict()
