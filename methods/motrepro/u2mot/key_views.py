"""A sample's three views for a whole network. Every tile of a mosaic has its own past frame and its own TGA warp."""

from dataclasses import dataclass, fields

import numpy as np

from motrepro.training.objective import View, Views
from motrepro.training.pictures import Picture, Tile
from motrepro.u2mot import schedule, tga
from motrepro.u2mot.settings import MethodSettings
from motrepro.u2mot.tracklets import Tracklets


@dataclass(frozen=True)
class ThreeViews(Views):
    method: MethodSettings

    def __call__(self, epoch: int, index: int) -> list[View]:
        """The query, the past view and the augmented view."""
        query = self.composer.picture(index, epoch)
        gap_rng, affine_rng, tga_rng = np.random.default_rng([self.composer.seed, index, 2]).spawn(3)
        past = [[self._past(tile, epoch, gap_rng) for tile in sheet.tiles] for sheet in query.sheets]
        third = [
            [self._guided(tile, before.number, tga_rng) for tile, before in zip(sheet.tiles, earlier, strict=True)]
            for sheet, earlier in zip(query.sheets, past, strict=True)
        ]
        keys = (self._key(query, tiles, epoch, affine_rng) for tiles in (past, third))
        return [self.labelled(picture) for picture in (query, *keys)]

    def keep(self, clip: int, tracklets: Tracklets) -> None:
        for one in fields(Tracklets):
            self.composer.footage.store(clip, one.name, getattr(tracklets, one.name))

    def tracklets(self, clip: int) -> Tracklets:
        return Tracklets(*(self.composer.footage.stored(clip, one.name) for one in fields(Tracklets)))

    def identities(self, clip: int) -> np.ndarray:
        return self.tracklets(clip).ids

    def _past(self, tile: Tile, epoch: int, rng: np.random.Generator) -> Tile:
        footage = self.composer.footage
        behind = 0 if footage.still[tile.clip] else tile.number - int(footage.stored(tile.clip, "numbers")[0])
        gap = schedule.draw_gap(self.method, self.composer.recipe, epoch, behind, rng)
        number = tile.number - gap
        return tile._replace(number=number, frame=footage.frames(tile.clip)[number]) if gap else tile

    def _guided(self, tile: Tile, past: int, rng: np.random.Generator) -> Tile:
        if self.method.augmenter != "tga" or past == tile.number:
            return tile
        boxes = self.composer.footage.boxes(tile.clip)
        rows = boxes.rows_of(tile.number), boxes.rows_of(past)
        if not (anchor := tga.draw_anchor(self.tracklets(tile.clip), *rows, self.method, rng)):
            return tile
        return tile._replace(warp=tga.carrying(*(tile.frame.scale * boxes.xywh[draw.chosen] for draw in anchor)))

    def _key(self, query: Picture, tiles: list[list[Tile]], epoch: int, rng: np.random.Generator) -> Picture:
        final = self.composer.recipe.is_final(epoch)
        sheets = [
            sheet._replace(tiles=shown, affine=sheet.affine if final else sheet.affine.perturbed(rng))
            for sheet, shown in zip(query.sheets, tiles, strict=True)
        ]
        return Picture(sheets, query.canvas, self.composer.colour(rng))
