from igroteka.viewer.screen import Screen


class SplitScreen(Screen):
    def __init__(self, options, world):
        pass
