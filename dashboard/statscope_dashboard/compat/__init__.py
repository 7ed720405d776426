"""Every patch or private use of Panel, Bokeh and HoloViews."""
