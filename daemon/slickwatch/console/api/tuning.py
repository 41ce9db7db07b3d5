"""Theta and the models."""

import threading

from fastapi import APIRouter
from pydantic import BaseModel, Field

from slickwatch.console import queue
from slickwatch.console.api.review import Signed
from slickwatch.console.context import Shared
from slickwatch.console.errors import NotFoundError
from slickwatch.console.reports import MOST_SCORES, region_scores
from slickwatch.retraining import deployment, launch, theta
from slickwatch.settings.in_force import Detector
from slickwatch.text import Json

_PREVIEWED = queue.SceneQuery(show="searched", limit=100)

router = APIRouter(tags=["theta and models"])


class Theta(BaseModel):
    theta: float | None = Field(ge=0, le=1, description="Null goes back to the default")


@router.get("/theta")
def get_theta(context: Shared) -> Json:
    """The theta in force, and at each of many `points` the recall, false-alarm rate and alerts a day."""
    with context.store() as store:
        return theta.theta_curve(store, context.home).to_dict()


@router.put("/theta")
def set_theta(context: Shared, choice: Theta) -> Json:
    """It applies from the next scene on, and lasts."""
    with context.store() as store:
        theta.set_theta(store, context.home, choice.theta)
    return get_theta(context)


@router.get("/theta/scenes")
def get_scores(context: Shared) -> Json:
    """The latest scenes, each with the [rank, score] of its best `regions` under the deployed model."""
    with context.store() as store:
        model = Detector.of(context.settings(store)).model
        scenes = queue.find_scenes(store, _PREVIEWED)["scenes"]
    for scene in scenes:
        with context.turn:
            scene["regions"] = region_scores(context.home, scene["report_id"], model)
    return {"scenes": scenes, "most_regions": MOST_SCORES}


@router.get("/models")
def get_models(context: Shared) -> Json:
    """What is deployed, every model, the training runs with the gate's decisions, and the deployments."""
    with context.store() as store:
        return deployment.overview(store, context.home)


@router.post("/models/train", status_code=202)
def train_now(context: Shared, signed: Signed) -> Json:
    """Starts a run, whose model is deployed only if it passes the gate."""
    threading.Thread(target=launch.start_training(context.home, who=signed.who).wait, daemon=True).start()
    return {"started": True}


@router.post("/models/rollback")
def roll_back(context: Shared, signed: Signed) -> Json:
    """Go back to the model before. Retraining then promotes nothing until it is released."""
    with context.store() as store:
        model, notice = deployment.roll_back(store, context.home, who=signed.who)
    return model.summary() | {"notice": notice}


@router.post("/models/release")
def release(context: Shared, signed: Signed) -> Json:
    """Let retraining promote again after a rollback."""
    with context.store() as store:
        return {"released": deployment.release(store, who=signed.who)}


@router.post("/models/{model_id}/deploy")
def deploy(context: Shared, model_id: str, signed: Signed) -> Json:
    """Put a model of the history in force, without asking the gate."""
    with context.store() as store:
        if model_id not in [each["id"] for each in deployment.overview(store, context.home)["models"]]:
            raise NotFoundError("there is no such model")
        model, notice = deployment.deploy(store, context.home, model_id, who=signed.who)
    return model.summary() | {"notice": notice}
